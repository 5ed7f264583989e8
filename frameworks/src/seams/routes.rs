//! Names a request from what its server and its framework have matched.

/// The rows of the requests that reach no route.
const NO_ROUTE: &str = "(no route)";
const REFUSED: &str = "(refused)";
/// RFC 9110's, PATCH, QUERY and WebDAV's. A client can make up any other.
const VERBS: &str = "GET POST PUT DELETE PATCH HEAD OPTIONS TRACE CONNECT QUERY PROPFIND PROPPATCH MKCOL COPY MOVE LOCK UNLOCK REPORT";

/// How far a request has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Filters,
    Servlet,
    /// In a framework that has routes of its own.
    Router,
}

#[derive(Default)]
pub struct Routing {
    verb: &'static str,
    stage: Stage,
    context: String,
    /// The servlet's, or the path of the JDK's handler.
    mapping: Option<String>,
    /// What of that comes before the framework's route.
    prefix: String,
    route: String,
    is_matched: bool,
    /// What is matched from now on is a forward's target or an error page.
    is_closed: bool,
}

impl Routing {
    pub fn set_verb(&mut self, verb: &str) {
        self.verb = VERBS.split(' ').find(|it| *it == verb).unwrap_or("OTHER");
    }

    pub fn reach(&mut self, stage: Stage) {
        if !self.is_closed {
            self.stage = stage;
        }
    }

    /// Whether that decides the name, as a mapping without a wildcard does.
    pub fn map_to_servlet(&mut self, context: &str, mapping: &str) -> bool {
        if self.mapping.is_some() || self.is_closed {
            self.forward();
            return false;
        }
        self.context = context.trim_end_matches('/').into();
        self.prefix = mapping.strip_suffix("/*").unwrap_or_default().into();
        self.mapping = Some(mapping.into());
        mapping != "/" && !mapping.contains('*')
    }

    pub fn map_to_prefix(&mut self, path: &str) {
        if self.mapping.is_none() {
            (self.mapping, self.prefix) = (Some(path.into()), path.trim_end_matches('/').into());
            self.stage = Stage::Servlet;
        }
    }

    /// A security filter may try the framework's routes too, before the request is there.
    pub fn is_matching(&self) -> bool {
        self.stage == Stage::Router && !self.is_closed
    }

    pub fn add_part(&mut self, part: &str) {
        if !part.is_empty() && part != "/" {
            self.route = format!("{}/{}", self.route.trim_end_matches('/'), part.trim_start_matches('/'));
        }
    }

    /// Whether that decides the name.
    pub fn matched(&mut self) -> bool {
        (self.is_matched, self.is_closed) = (true, true);
        !self.takes_the_rest()
    }

    /// A filter that forwards is still looking for the route.
    pub fn forward(&mut self) {
        self.is_closed |= self.stage != Stage::Filters;
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    /// Such a route or mapping gets whatever no other wants, and only its answer shows whether it wanted that.
    fn takes_the_rest(&self) -> bool {
        if self.is_matched { self.route == "/**" } else { self.mapping.as_deref() == Some("/") }
    }

    pub fn name(&self, status: Option<i32>) -> String {
        let is_refused = matches!(status, Some(401 | 403));
        let is_unwanted =
            is_refused || matches!(status, Some(404 | 405 | 501)) || self.stage == Stage::Filters;
        let path = match &self.mapping {
            _ if self.takes_the_rest() && is_unwanted => None,
            _ if self.is_matched => {
                // Spring can be told to match the whole path.
                let has_prefix = self.route.strip_prefix(&self.prefix).is_some_and(|it| it.starts_with('/'));
                Some([if has_prefix { "" } else { &self.prefix }, &self.route].concat())
            }
            mapping => mapping.clone().filter(|_| self.stage != Stage::Router),
        };
        let Some(path) = path else { return if is_refused { REFUSED } else { NO_ROUTE }.into() };
        let needs_slash = path.is_empty() || !self.context.is_empty() && !path.starts_with('/');
        [self.verb, " ", &self.context, if needs_slash { "/" } else { "" }, &path].concat()
    }
}

/// The mapping that a servlet's path matched in this way (Servlet specification, 12.2).
pub fn servlet_mapping(kind: &str, path: &str) -> String {
    match kind {
        "CONTEXT_ROOT" => String::new(),
        "EXACT" => path.into(),
        "PATH" => format!("{path}/*"),
        "EXTENSION" => format!("*.{}", path.rsplit('.').next().unwrap_or_default()),
        _ => "/".into(),
    }
}
