//! Which rows an answer keeps.

use super::answer::Row;
use crate::analysis::lookup::with_any_package;
use crate::model::Profile;
use pprof_options::Pattern;

pub(super) struct RowFilter(Vec<Pattern>);

impl RowFilter {
    /// Refuses a pattern that matches nothing, which is more often a slip than a question.
    pub(super) fn new(patterns: &[Pattern], profile: &Profile) -> Result<Self, String> {
        let mut filter = Vec::new();
        for pattern in patterns {
            let spellings = with_any_package(pattern);
            if !profile.methods.iter().any(|method| spellings.iter().any(|it| method.matches(it))) {
                return Err(format!(
                    "--filter {pattern} matches no method of the profile; give a package, class or method, with * \
                     for any text"
                ));
            }
            filter.extend(spellings);
        }
        Ok(Self(filter))
    }

    pub(super) fn keeps(&self, row: &Row) -> bool {
        self.0.is_empty() || row.method.is_some_and(|method| self.0.iter().any(|it| method.matches(it)))
    }
}
