//! The orders that rows can be asked for in.

use super::{Row, Table};
use crate::model::{Figure, Measure, Profile};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SortKey {
    SelfTime,
    Total,
    Calls,
    Waiting,
    SelfPerCall,
    TotalPerCall,
    Bytecodes,
    Bytes,
    TotalBytes,
    BytesPerCall,
    Live,
    /// An index into a method's spread.
    Duration(usize),
    Name,
}

const KEYS: [(&str, SortKey); 16] = [
    ("self", SortKey::SelfTime),
    ("total", SortKey::Total),
    ("calls", SortKey::Calls),
    ("waiting", SortKey::Waiting),
    ("self/call", SortKey::SelfPerCall),
    ("total/call", SortKey::TotalPerCall),
    ("bytecodes", SortKey::Bytecodes),
    ("bytes", SortKey::Bytes),
    ("total-bytes", SortKey::TotalBytes),
    ("bytes/call", SortKey::BytesPerCall),
    ("live", SortKey::Live),
    ("min", SortKey::Duration(0)),
    ("p50", SortKey::Duration(1)),
    ("p99", SortKey::Duration(2)),
    ("max", SortKey::Duration(3)),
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
        // What is too short to measure still sorts before what was not recorded.
        let weight = |figure: Figure| figure.is_recorded().then(|| figure.weight());
        let it = row.figures;
        let calls = weight(it.calls).filter(|&calls| calls > 0);
        match self {
            Self::SelfTime => weight(it.own).zip(Some(1)),
            Self::Total => weight(it.total).zip(Some(1)),
            Self::Calls => weight(it.calls).zip(Some(1)),
            Self::Waiting => weight(it.own_waiting).or(weight(it.total_waiting)).zip(Some(1)),
            Self::SelfPerCall => weight(it.own).zip(calls),
            Self::TotalPerCall => weight(it.total).zip(calls),
            Self::Bytecodes => weight(it.bytecodes).zip(Some(1)),
            Self::Bytes => weight(it.own_bytes).or(weight(it.total_bytes)).zip(Some(1)),
            Self::TotalBytes => weight(it.total_bytes).zip(Some(1)),
            Self::BytesPerCall => weight(it.own_bytes).zip(calls),
            Self::Live => weight(it.live_bytes).zip(Some(1)),
            Self::Duration(index) => row.spread.map(|spread| (spread[index], 1)),
            Self::Name => Some((0, 1)),
        }
    }

    /// The mode that would give the figure.
    fn remedy(self, profile: &Profile, is_relation: bool) -> &'static str {
        match self {
            Self::SelfTime | Self::SelfPerCall | Self::BytesPerCall | Self::Bytecodes | Self::Duration(_)
                if is_relation =>
            {
                "callers and callees have none; sort by total, waiting, bytes or calls"
            }
            Self::Duration(_) => "record with --mode exact",
            Self::Live => "record with --live, on JDK 11 or later",
            Self::Bytes | Self::TotalBytes | Self::BytesPerCall if !profile.has(Measure::Bytes) => {
                "record in a mode with times, on JDK 11 or later, and without --alloc off"
            }
            Self::Bytecodes => "record with --mode lines",
            Self::Calls | Self::TotalPerCall if is_relation && profile.has(Measure::Running) => {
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
    rows.sort_by_key(|it| {
        std::cmp::Reverse((it.figures.own.weight(), it.figures.total.weight(), it.figures.calls.value()))
    });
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
