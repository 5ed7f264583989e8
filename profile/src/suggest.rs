//! Count, then exclude: the few patterns that take out the most calls and hide the least.

use crate::{Method, Profile, format_percent};
use pprof_options::{Filter, Loader, Loaders, Pattern, Verdict};
use rustc_hash::FxHashMap;

/// A pattern is worth the share of the calls that it removes, less this much of the share that it hides of the
/// methods or of the time, whichever is larger...
const PRICE_OF_HIDING: f64 = 0.5;
/// ...and less this, which keeps the line short.
const PRICE_OF_PATTERN: f64 = 0.02;
const MAX_PATTERNS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    /// The new patterns, with the most calls first.
    pub excludes: Vec<Exclude>,
    /// What to give as `exclude`: the run's own patterns, then the new ones.
    pub patterns: Vec<String>,
    pub calls_removed: u64,
    pub total_calls: u64,
}

/// A package or class, and what excluding it takes out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclude {
    pub pattern: String,
    pub calls: u64,
    pub methods: u64,
    pub self_ns: u64,
}

impl Suggestion {
    /// `exclude=a.b:c.D`, quoted for a shell if it has to be.
    pub fn option(&self) -> String {
        format!("exclude={}", shell_quoted(&self.patterns.join(":")))
    }

    /// `exclude=a.b:c.D removes 94.0% of calls`
    pub fn sentence(&self) -> String {
        format!("{} removes {} of calls", self.option(), format_percent(self.calls_removed, self.total_calls))
    }
}

/// `None` if no package or class stands out. The main class and the packages that hold it are never suggested.
pub fn suggest_excludes(profile: &Profile) -> Option<Suggestion> {
    // `run --auto` keeps the counts of what it excluded, which are not to be suggested again.
    let filter = filter_with(profile, &profile.run.exclude);
    let called: Vec<&Method> =
        profile.methods.iter().filter(|it| it.calls > 0 && !is_excluded(&filter, it)).collect();
    let total_calls = called.iter().map(|it| it.calls).sum();
    if profile.run.imported_from.is_some() || total_calls == 0 {
        return None;
    }
    let main_classes = main_classes(profile);
    let search = Search { profile, main_classes: &main_classes, total_calls, total_methods: called.len() };
    let (_, mut excludes) = search.best_among(&called, 0);
    excludes.sort_by(|a, b| b.calls.cmp(&a.calls).then_with(|| a.pattern.cmp(&b.pattern)));
    excludes.truncate(MAX_PATTERNS);
    while search.is_whole_program(&called, &excludes) && excludes.pop().is_some() {}

    let new: Vec<String> = excludes.iter().map(|it| it.pattern.clone()).collect();
    let calls_removed = removed_by(profile, &new, &called).iter().map(|it| it.calls).sum();
    let patterns = [profile.run.exclude.clone(), new].concat();
    (calls_removed > 0).then_some(Suggestion { excludes, patterns, calls_removed, total_calls })
}

struct Search<'a> {
    profile: &'a Profile,
    main_classes: &'a [&'a str],
    total_calls: u64,
    total_methods: usize,
}

impl Search<'_> {
    /// The best patterns, and their worth, for methods whose classes share their first `shared` bytes.
    fn best_among(&self, methods: &[&Method], shared: usize) -> (f64, Vec<Exclude>) {
        let mut groups: FxHashMap<&str, Vec<&Method>> = FxHashMap::default();
        for method in methods {
            if let Some(pattern) = next_pattern(&method.class, shared) {
                groups.entry(pattern).or_default().push(method);
            }
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|&(pattern, _)| pattern);
        let (mut worth, mut excludes) = (0.0, Vec::new());
        for (pattern, members) in groups {
            if self.share(members.iter().map(|it| it.calls).sum()) > PRICE_OF_PATTERN {
                let parts = self.best_among(&members, pattern.len());
                let best = self.whole(pattern, &members).filter(|whole| whole.0 > parts.0).unwrap_or(parts);
                worth += best.0;
                excludes.extend(best.1);
            }
        }
        (worth, excludes)
    }

    fn whole(&self, pattern: &str, members: &[&Method]) -> Option<(f64, Vec<Exclude>)> {
        let touches_main =
            self.main_classes.iter().any(|main| covers(pattern, main) || covers(main, pattern));
        if touches_main || members.len() == self.total_methods {
            return None;
        }
        let removed = removed_by(self.profile, &[pattern.into()], members);
        let calls = removed.iter().map(|it| it.calls).sum();
        let self_ns = removed.iter().map(|it| it.self_ns).sum();
        let hidden_time = self_ns as f64 / self.profile.running_ns().max(1) as f64;
        let hidden = hidden_time.max(removed.len() as f64 / self.total_methods as f64);
        let worth = self.share(calls) - PRICE_OF_HIDING * hidden - PRICE_OF_PATTERN;
        Some((
            worth,
            vec![Exclude { pattern: pattern.into(), calls, methods: removed.len() as u64, self_ns }],
        ))
    }

    /// Whether nothing would be left, or nothing but a main class stripped of its own package.
    fn is_whole_program(&self, called: &[&Method], excludes: &[Exclude]) -> bool {
        let is_excluded = |method: &Method| excludes.iter().any(|it| covers(&it.pattern, &method.class));
        let is_main = |method: &Method| self.main_classes.iter().any(|main| covers(main, &method.class));
        let is_beside_main = |method: &Method| {
            self.main_classes.iter().any(|main| match main.rsplit_once('.') {
                Some((package, _)) => covers(package, &method.class),
                None => method.package().is_empty(),
            })
        };
        called.iter().all(|it| is_excluded(it))
            || called.iter().all(|it| is_excluded(it) || is_main(it))
                && called.iter().any(|it| is_excluded(it) && is_beside_main(it))
    }

    fn share(&self, calls: u64) -> f64 {
        calls as f64 / self.total_calls as f64
    }
}

/// The class's name up to the end of its next package, outer class or nested class, as long as it can be
/// written as a pattern.
fn next_pattern(class: &str, shared: usize) -> Option<&str> {
    const MAX_LENGTH: usize = 500;
    let rest = class.get(shared + usize::from(shared > 0)..)?;
    let is_plain = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let end = match rest.find('.') {
        Some(dot) => dot,
        None => rest.match_indices('$').map(|(at, _)| at).find(|&at| at > 0).unwrap_or(rest.len()),
    };
    let pattern = &class[..class.len() - rest.len() + end];
    (end > 0 && pattern.len() <= MAX_LENGTH && rest[..end].chars().all(is_plain)).then_some(pattern)
}

fn covers(pattern: &str, class: &str) -> bool {
    class.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '$']))
}

/// Asks the agent's own filter, in which a more specific `include` outweighs an exclude.
fn removed_by<'a>(profile: &Profile, excludes: &[String], methods: &[&'a Method]) -> Vec<&'a Method> {
    let filter = filter_with(profile, excludes);
    methods.iter().copied().filter(|method| is_excluded(&filter, method)).collect()
}

fn filter_with(profile: &Profile, excludes: &[String]) -> Filter {
    let parse = |patterns: &[String]| patterns.iter().filter_map(|it| Pattern::parse(it).ok()).collect();
    Filter::new(parse(&profile.run.include), parse(excludes), Loaders::All, false)
}

fn is_excluded(filter: &Filter, method: &Method) -> bool {
    matches!(filter.class(&method.class, Loader::Other).method(&method.name), Verdict::Excluded(_))
}

/// A launcher's `main` may call the program's, so there can be several.
fn main_classes(profile: &Profile) -> Vec<&str> {
    let launched = profile.run.command.split_whitespace().next();
    let is_main = |method: &&Method| {
        let is_entry =
            method.name == "main" && matches!(&*method.descriptor, "([Ljava/lang/String;)V" | "()V");
        is_entry || Some(&*method.class) == launched
    };
    let mut classes: Vec<&str> = profile.methods.iter().filter(is_main).map(|it| &*it.class).collect();
    classes.sort_unstable();
    classes.dedup();
    classes
}

fn shell_quoted(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "._:/@-".contains(c)) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
