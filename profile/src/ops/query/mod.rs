//! Questions to a stored profile.

pub(crate) mod relatives;
mod sort;

pub use sort::SortKey;

use crate::analysis::lookup::{find_method, with_any_package};
use crate::analysis::{Analysis, Figures};
use crate::model::Method;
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

pub struct Answer<'a> {
    pub(crate) profile: &'a Analysis<'a>,
    pub(crate) tables: Vec<Table<'a>>,
}

pub(crate) struct Table<'a> {
    /// `None` for the table of methods.
    pub relation: Option<Relation>,
    pub rows: Vec<Row<'a>>,
    pub left_out: usize,
}

pub(crate) struct Relation {
    /// `caller` or `callee`
    pub role: &'static str,
    pub of: String,
}

/// Of a caller or a callee, the figures are those of the calls between the two methods.
#[derive(Clone, Default)]
pub(crate) struct Row<'a> {
    pub name: String,
    pub method: Option<&'a Method>,
    /// The caller's lines that the call was seen on, the dearest first.
    pub lines: Vec<u32>,
    pub figures: Figures,
    /// The minimum, median, 99th percentile and maximum of a call's wall time.
    pub spread: Option<[u64; 4]>,
}

impl Question {
    pub fn is_empty(&self) -> bool {
        let Self { top, sort, filter, callers, callees } = self;
        top.is_none() && sort.is_none() && filter.is_empty() && callers.is_none() && callees.is_none()
    }

    /// The error says what the profile lacks, or lists the methods that a name could mean.
    pub fn put_to<'a>(&self, profile: &'a Analysis<'a>) -> Result<Answer<'a>, String> {
        let mut tables = Vec::new();
        if let Some(name) = &self.callers {
            tables.push(relatives::callers(profile, find_method(profile, name)?)?);
        }
        if let Some(name) = &self.callees {
            tables.push(relatives::callees(profile, find_method(profile, name)?)?);
        }
        if tables.is_empty() {
            let rows = profile.methods.iter().zip(&profile.rows).zip(profile.names()).map(
                |((method, row), name)| Row {
                    name: name.clone(),
                    method: Some(method),
                    lines: Vec::new(),
                    figures: row.figures(),
                    spread: method.spread(),
                },
            );
            tables.push(Table { relation: None, rows: rows.collect(), left_out: 0 });
        }
        let filter = self.spellings(profile)?;
        for table in &mut tables {
            let is_kept = |method: &Method| filter.iter().any(|it| method.matches(it));
            table.rows.retain(|row| filter.is_empty() || row.method.is_some_and(is_kept));
            sort::sort(profile, table, self.sort)?;
            table.left_out = table.rows.len().saturating_sub(self.top.unwrap_or(usize::MAX));
            table.rows.truncate(table.rows.len() - table.left_out);
        }
        Ok(Answer { profile, tables })
    }

    /// Refuses a pattern that matches nothing, which is more often a slip than a question.
    fn spellings(&self, profile: &Analysis) -> Result<Vec<Pattern>, String> {
        let mut filter = Vec::new();
        for pattern in &self.filter {
            let spellings = with_any_package(pattern);
            if !profile.methods.iter().any(|method| spellings.iter().any(|it| method.matches(it))) {
                return Err(format!(
                    "--filter {pattern} matches no method of the profile; give a package, class or method, with * \
                     for any text"
                ));
            }
            filter.extend(spellings);
        }
        Ok(filter)
    }
}
