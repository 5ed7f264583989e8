//! Questions to a stored profile, with answers for terminals and for scripts.

mod answer;
mod filter;
mod relatives;
mod sort;
mod write;

pub use answer::Answer;
pub use sort::SortKey;

use crate::analysis::lookup::find_method;
use crate::model::Profile;
use crate::model::names::readable_names;
use answer::{Row, Table};
use pprof_options::Pattern;

/// With neither `callers` nor `callees`, it asks for the table of methods.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub top: Option<usize>,
    pub sort: Option<SortKey>,
    /// Keeps the rows that match any of these.
    pub filter: Vec<Pattern>,
    pub callers: Option<String>,
    pub callees: Option<String>,
}

impl Question {
    pub fn is_empty(&self) -> bool {
        let Self { top, sort, filter, callers, callees } = self;
        top.is_none() && sort.is_none() && filter.is_empty() && callers.is_none() && callees.is_none()
    }

    /// The error says what the profile lacks, or lists the methods that a name could mean.
    pub fn put_to<'a>(&self, profile: &'a Profile) -> Result<Answer<'a>, String> {
        let names = readable_names(&profile.methods);
        let mut tables = Vec::new();
        if let Some(name) = &self.callers {
            tables.push(relatives::callers(profile, &names, find_method(profile, name)?)?);
        }
        if let Some(name) = &self.callees {
            tables.push(relatives::callees(profile, &names, find_method(profile, name)?)?);
        }
        if tables.is_empty() {
            let rows =
                profile.methods.iter().zip(&names).map(|(method, name)| Row::of(profile, method, name));
            tables.push(Table { relation: None, rows: rows.collect(), left_out: 0 });
        }
        let filter = filter::RowFilter::new(&self.filter, profile)?;
        for table in &mut tables {
            table.rows.retain(|row| filter.keeps(row));
            sort::sort(profile, table, self.sort)?;
            table.left_out = table.rows.len().saturating_sub(self.top.unwrap_or(usize::MAX));
            table.rows.truncate(table.rows.len() - table.left_out);
        }
        Ok(Answer { profile, tables })
    }
}
