//! The user's own code: what `--mine` names, or what was found.

use super::choice::{Choice, choose, why_own};
use crate::analysis::row::Row;
use crate::model::{Method, Origin, Profile};
use pprof_frameworks::generated::is_proxy;
use pprof_frameworks::packages;
use pprof_options::Pattern;

/// The patterns of `--mine`, or else the packages that the profile shows to be the user's.
pub struct OwnCode {
    given: Vec<Pattern>,
    given_matches: bool,
    found: Choice,
}

impl OwnCode {
    pub(in crate::analysis) fn new(profile: &Profile, rows: &[Row]) -> Self {
        let given: Vec<Pattern> = profile.run.mine.iter().filter_map(|it| Pattern::parse(it).ok()).collect();
        let found = if given.is_empty() { choose(profile, rows) } else { Choice::default() };
        let given_matches =
            given.iter().any(|it| profile.methods.iter().any(|m| it.matches(&m.class, &m.name)));
        Self { given, given_matches, found }
    }

    /// True of a build tool's JVM, and of a compiler's.
    pub fn is_empty(&self) -> bool {
        !self.given_matches && self.found.packages.is_empty()
    }

    pub fn contains(&self, method: &Method) -> bool {
        let is_method = method.kind.is_method() && !method.class.is_empty();
        let is_named = || {
            self.found.packages.contains(method.package())
                || self.given.iter().any(|it| it.matches(&method.class, &method.name))
        };
        is_method && is_named() && !is_proxy(&method.class)
    }

    /// The same for a class that is not in the profile, and whose package may not be.
    pub(crate) fn would_contain(&self, origin: &Origin, class: &str) -> bool {
        if !self.given.is_empty() {
            return self.given.iter().any(|it| it.may_match_class(class));
        }
        let owner = packages::owner(packages::package_of(class));
        why_own(&origin.location).is_some()
            || self.found.packages.iter().any(|it| packages::owner(it) == owner)
    }

    /// What was chosen, and why: `com.acme.shop (classes from directories; --mine changes this)`.
    pub fn sentence(&self) -> Option<String> {
        if !self.given.is_empty() {
            let patterns: Vec<String> = self.given.iter().map(Pattern::to_string).collect();
            let fault = if self.given_matches { "" } else { ", which matches no method of this profile" };
            return Some(format!("{} (as given by --mine{fault})", patterns.join(", ")));
        }
        let Choice { packages, reason } = &self.found;
        (!self.is_empty()).then(|| format!("{} ({reason}; --mine changes this)", packages::outline(packages)))
    }
}
