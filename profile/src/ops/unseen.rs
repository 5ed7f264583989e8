//! What one of two runs did not record, because its filters left it out.

use crate::analysis::callers::is_jdk;
use crate::model::Run;
use pprof_options::{Filter, Loader, Loaders, Pattern, Verdict};

/// Each run's filter, if the two differ and it is known.
pub(super) struct Unseen([Option<Filter>; 2]);

impl Unseen {
    pub fn new(runs: [&Run; 2]) -> Self {
        let differ = runs[0].filters() != runs[1].filters();
        Self(runs.map(|run| {
            let patterns = |texts: &[String]| texts.iter().filter_map(|it| Pattern::parse(it).ok()).collect();
            // The first baselines say nothing of their run.
            let is_known = !(run.is_baseline && run.jvm.is_empty());
            (differ && is_known)
                .then(|| Filter::new(patterns(&run.include), patterns(&run.exclude), Loaders::App, true))
        }))
    }

    pub fn filters_differ(&self) -> bool {
        self.0.iter().all(Option::is_some)
    }

    /// Of a method that this side lacks.
    pub fn by(&self, side: usize, class: &str, method: &str) -> bool {
        let loader = if is_jdk(class) { Loader::Jdk } else { Loader::System };
        self.0[side].as_ref().is_some_and(|it| it.class(class, loader).method(method) != Verdict::In)
    }
}
