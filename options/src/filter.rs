//! Which methods get probes.

use crate::jdk::{Loader, is_jdk_class};
use crate::pattern::{Pattern, Specificity};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The runtime of the coverage agent, whose work is not the program's.
const JACOCO: &str = "org.jacoco.agent.rt.internal";

/// `loaders=`: whose classes are probed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loaders {
    /// Every loader but the JDK's own, unless an `include` names a JDK package.
    App,
    /// Only the system class loader.
    System,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict<'a> {
    In,
    /// By this `exclude` of the user's.
    Excluded(&'a Pattern),
    /// Not included, or left out by the default excludes or by `loaders`.
    Out,
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub loaders: Loaders,
    default_excludes: bool,
    /// The includes, then the excludes: a later pattern wins a tie.
    patterns: Vec<Pattern>,
    include_count: usize,
    /// For each pattern, whether it has matched. Clones share this.
    matched: Arc<[AtomicBool]>,
}

/// The filter, narrowed to one class.
#[derive(Clone, Debug)]
pub struct ClassFilter<'a> {
    filter: &'a Filter,
    in_by_default: bool,
    /// The most specific pattern that covers the whole class.
    cover: Option<(Specificity, usize)>,
    /// The patterns that may name single methods of it.
    by_method: Vec<usize>,
}

impl Filter {
    pub fn new(
        includes: Vec<Pattern>,
        excludes: Vec<Pattern>,
        loaders: Loaders,
        default_excludes: bool,
    ) -> Filter {
        let include_count = includes.len();
        let patterns = [includes, excludes].concat();
        let matched = patterns.iter().map(|_| AtomicBool::new(false)).collect();
        Filter { loaders, default_excludes, patterns, include_count, matched }
    }

    pub fn includes(&self) -> &[Pattern] {
        &self.patterns[..self.include_count]
    }

    /// The user's excludes, without the default ones.
    pub fn excludes(&self) -> &[Pattern] {
        &self.patterns[self.include_count..]
    }

    /// Whether any class of the JDK's own loaders could be selected.
    pub fn names_jdk(&self) -> bool {
        match self.loaders {
            Loaders::App => self.includes().iter().any(Pattern::names_jdk),
            Loaders::System => false,
            Loaders::All => true,
        }
    }

    /// `class` has the form `a.b.C$D`.
    pub fn class(&self, class: &str, loader: Loader) -> ClassFilter<'_> {
        let mut found =
            ClassFilter { filter: self, in_by_default: false, cover: None, by_method: Vec::new() };
        if self.loaders == Loaders::System && loader != Loader::System {
            return found;
        }
        let hidden = self.default_excludes && (is_jdk_class(class, loader) || class.starts_with(JACOCO))
            || self.loaders == Loaders::App && loader == Loader::Jdk;
        found.in_by_default = !hidden && self.include_count == 0;
        for (index, pattern) in self.patterns.iter().enumerate() {
            // `include=com` and `include=*Service` are not meant to bring in the JDK.
            let may_reveal = pattern.names_jdk() || self.loaders == Loaders::All;
            let may_hide = found.cover.is_some() || !found.by_method.is_empty();
            if hidden && !may_reveal && !(index >= self.include_count && may_hide) {
                continue;
            }
            if let Some(specificity) = pattern.covers(class) {
                self.matched[index].store(true, Relaxed);
                found.cover = found.cover.max(Some((specificity, index)));
            }
            if pattern.names_methods_of(class) {
                found.by_method.push(index);
            }
        }
        found
    }

    /// The user's patterns that have matched nothing so far.
    pub fn unmatched(&self) -> Vec<&Pattern> {
        // The JDK's classes may never be offered, and are out already.
        let needless = |index: usize| {
            index >= self.include_count && self.patterns[index].names_jdk() && !self.names_jdk()
        };
        let unmatched = |&index: &usize| !self.matched[index].load(Relaxed) && !needless(index);
        (0..self.patterns.len()).filter(unmatched).map(|index| &self.patterns[index]).collect()
    }
}

impl PartialEq for Filter {
    fn eq(&self, other: &Filter) -> bool {
        (self.loaders, self.default_excludes, self.includes(), self.excludes())
            == (other.loaders, other.default_excludes, other.includes(), other.excludes())
    }
}

impl<'a> ClassFilter<'a> {
    /// Whether any method could be in.
    pub fn any(&self) -> bool {
        self.verdict(self.cover) == Verdict::In
            || self.by_method.iter().any(|&index| index < self.filter.include_count)
    }

    pub fn method(&self, name: &str) -> Verdict<'a> {
        let mut best = self.cover;
        for &index in &self.by_method {
            if let Some(specificity) = self.filter.patterns[index].names_method(name) {
                self.filter.matched[index].store(true, Relaxed);
                best = best.max(Some((specificity, index)));
            }
        }
        self.verdict(best)
    }

    fn verdict(&self, best: Option<(Specificity, usize)>) -> Verdict<'a> {
        match best {
            Some((_, index)) if index < self.filter.include_count => Verdict::In,
            Some((_, index)) => Verdict::Excluded(&self.filter.patterns[index]),
            None if self.in_by_default => Verdict::In,
            None => Verdict::Out,
        }
    }
}
