//! The orders that rows can be asked for in.

use super::answer::{Row, Table};
use crate::model::Profile;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SortKey {
    SelfTime,
    Total,
    Calls,
    Waiting,
    SelfPerCall,
    TotalPerCall,
    Bytecodes,
    Name,
}

const KEYS: [(&str, SortKey); 8] = [
    ("self", SortKey::SelfTime),
    ("total", SortKey::Total),
    ("calls", SortKey::Calls),
    ("waiting", SortKey::Waiting),
    ("self/call", SortKey::SelfPerCall),
    ("total/call", SortKey::TotalPerCall),
    ("bytecodes", SortKey::Bytecodes),
    ("name", SortKey::Name),
];

impl FromStr for SortKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key = KEYS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        key.map(|&(_, key)| key).ok_or_else(|| format!("the keys are {}", KEYS.map(|it| it.0).join(", ")))
    }
}

impl SortKey {
    /// A count, and what it is divided by.
    fn fraction(self, row: &Row) -> Option<(u64, u64)> {
        let calls = row.calls.filter(|&calls| calls > 0);
        match self {
            Self::SelfTime => row.self_ns.zip(Some(1)),
            Self::Total => row.total_ns.zip(Some(1)),
            Self::Calls => row.calls.zip(Some(1)),
            Self::Waiting => row.self_waiting_ns.or(row.total_waiting_ns).zip(Some(1)),
            Self::SelfPerCall => row.self_ns.zip(calls),
            Self::TotalPerCall => row.total_ns.zip(calls),
            Self::Bytecodes => row.bytecodes.zip(Some(1)),
            Self::Name => Some((0, 1)),
        }
    }

    /// The mode that would give the figure.
    fn remedy(self, profile: &Profile, is_relation: bool) -> &'static str {
        match self {
            Self::SelfTime | Self::SelfPerCall | Self::Bytecodes if is_relation => {
                "callers and callees have none; sort by total, waiting or calls"
            }
            Self::Bytecodes => "record with --mode lines",
            Self::Calls | Self::TotalPerCall if is_relation && profile.has_times() => {
                "record with --mode graph"
            }
            _ => "record with --mode time",
        }
    }
}

/// The largest first. Without a key, by time and then by calls.
pub(super) fn sort(profile: &Profile, table: &mut Table, key: Option<SortKey>) -> Result<(), String> {
    let rows = &mut table.rows;
    rows.sort_by(|a, b| a.name.cmp(&b.name));
    if key == Some(SortKey::Name) {
        return Ok(());
    }
    rows.sort_by_key(|it| std::cmp::Reverse((it.self_ns.unwrap_or(0), it.total_ns.unwrap_or(0), it.calls)));
    let Some(key) = key else { return Ok(()) };
    if !rows.is_empty() && rows.iter().all(|row| key.fraction(row).is_none()) {
        let name = KEYS.iter().find(|it| it.1 == key).map_or("", |it| it.0);
        let remedy = key.remedy(profile, table.relation.is_some());
        return Err(format!("cannot sort by {name}, as no row has that figure: {remedy}"));
    }
    rows.sort_by(|a, b| match (key.fraction(a), key.fraction(b)) {
        (Some((a, per_a)), Some((b, per_b))) => {
            (u128::from(b) * u128::from(per_a)).cmp(&(u128::from(a) * u128::from(per_b)))
        }
        (a, b) => b.is_some().cmp(&a.is_some()),
    });
    Ok(())
}
