//! How Spring MVC, JAX-RS and servlets mark their handlers.

const SPRING_WEB: &str = "org.springframework.web.bind.annotation.";
const MAPPING: &str = "org.springframework.web.bind.annotation.RequestMapping";
const VERBS: [&str; 8] = ["Get", "Post", "Put", "Delete", "Patch", "Head", "Options", "Trace"];
pub const SERVLETS: [&str; 2] = ["jakarta.servlet.Servlet", "javax.servlet.Servlet"];
/// Their servlets only lead to the real handlers.
const DISPATCHERS: [&str; 8] = [
    "jakarta.servlet.",
    "javax.servlet.",
    "org.springframework.web.servlet.",
    "org.springframework.test.web.servlet.",
    "org.glassfish.jersey.",
    "com.sun.jersey.",
    "org.jboss.resteasy.",
    "org.apache.cxf.",
];

/// What an annotation says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    SpringController,
    SpringMapping,
    JaxRsVerb,
    JaxRsPath,
    WebServlet,
}

impl Mark {
    pub fn of(annotation: &str) -> Option<Self> {
        match standard(annotation).unwrap_or(annotation) {
            "org.springframework.stereotype.Controller" => Some(Self::SpringController),
            "org.springframework.web.bind.annotation.RestController" => Some(Self::SpringController),
            MAPPING => Some(Self::SpringMapping),
            "ws.rs.HttpMethod" => Some(Self::JaxRsVerb),
            "ws.rs.Path" => Some(Self::JaxRsPath),
            "servlet.annotation.WebServlet" => Some(Self::WebServlet),
            _ => None,
        }
    }

    /// The elements that hold its routes.
    pub fn route_elements(self) -> &'static [&'static str] {
        match self {
            Self::SpringMapping => &["value", "path"],
            Self::WebServlet => &["value", "urlPatterns"],
            _ => &["value"],
        }
    }

    /// The element that holds its verbs.
    pub fn verb_element(self) -> &'static str {
        if self == Self::SpringMapping { "method" } else { "value" }
    }
}

/// For a framework's shorthand such as `@GetMapping`: the annotation that it carries, and the verb in that.
pub fn shorthand(annotation: &str) -> Option<(&'static str, String)> {
    let (carried, verb) = match annotation.strip_prefix(SPRING_WEB) {
        Some(simple) => (MAPPING, simple.strip_suffix("Mapping")?),
        None => ("jakarta.ws.rs.HttpMethod", standard(annotation)?.strip_prefix("ws.rs.")?),
    };
    VERBS.iter().any(|it| it.eq_ignore_ascii_case(verb)).then(|| (carried, verb.to_uppercase()))
}

pub fn is_of_jax_rs(class: &str) -> bool {
    standard(class).is_some_and(|it| it.starts_with("ws.rs."))
}

/// If the class is a servlet, the verb that this method handles, or `Some(None)` for any.
pub fn servlet_verb(class: &str, method: &str, descriptor: &str) -> Option<Option<String>> {
    let verb = method.strip_prefix("do").filter(|it| VERBS.contains(it));
    let takes_request = descriptor.contains("ServletRequest;") && descriptor.ends_with("ServletResponse;)V");
    let handles = (verb.is_some() || method == "service") && takes_request;
    (handles && !DISPATCHERS.iter().any(|it| class.starts_with(it))).then(|| verb.map(str::to_uppercase))
}

/// The rest of a name in `javax` or in `jakarta`.
fn standard(name: &str) -> Option<&str> {
    name.strip_prefix("jakarta.").or(name.strip_prefix("javax."))
}
