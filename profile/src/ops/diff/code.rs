//! The counts of lines and sites that changed. An edit renumbers lines, so they are never matched by number.

use super::rows::Row;
use crate::analysis::Analysis;
use crate::model::SiteKind;
use pprof_frameworks::generated::stable_name;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A line or a site of a method that ran in both profiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeChange {
    /// The index of the method's row.
    pub(crate) row: u32,
    /// `None` for a line. A site stands for all of the method's that have its kind and target.
    pub site: Option<(SiteKind, String)>,
    /// Before and after, where it is there and its number is known.
    pub lines: [Option<u32>; 2],
    pub counts: [u64; 2],
}

pub(super) fn sites(index: u32, row: &Row, profiles: &[Analysis; 2]) -> Vec<CodeChange> {
    type CountsAndLines = Vec<(u64, u32)>;
    let mut sites: BTreeMap<(SiteKind, Cow<str>), [CountsAndLines; 2]> = BTreeMap::new();
    for (side, methods) in row.methods.iter().enumerate() {
        for site in methods.iter().flat_map(|&it| profiles[side].sites(Some(it))) {
            sites.entry((site.kind, stable_name(site.target))).or_default()[side]
                .push((site.count.weight(), site.code.line));
        }
    }
    let change = |((kind, target), sides): ((_, Cow<str>), [CountsAndLines; 2])| CodeChange {
        row: index,
        site: Some((kind, target.into())),
        lines: sides.each_ref().map(|it| it.iter().max().map(|busiest| busiest.1).filter(|&line| line > 0)),
        counts: sides.each_ref().map(|it| it.iter().map(|site| site.0).fold(0, u64::saturating_add)),
    };
    sites.into_iter().map(change).filter(|it| it.counts[0] != it.counts[1]).collect()
}

/// The lines are lined up by their order. Those between the common start and the common end are paired if they are
/// as many; otherwise each count that only one side has is a line of its own.
pub(super) fn lines(index: u32, row: &Row, profiles: &[Analysis; 2]) -> Vec<CodeChange> {
    let [before, after]: [Vec<(u32, u64)>; 2] = [0, 1].map(|side| {
        let lines = row.methods[side].iter().flat_map(|&it| profiles[side].line_counts(it));
        lines.map(|(code, count)| (code.line, count.weight())).collect()
    });
    let is_same = |(a, b): &(&(u32, u64), &(u32, u64))| a.1 == b.1;
    let start = before.iter().zip(&after).take_while(is_same).count();
    let (before, after) = (&before[start..], &after[start..]);
    let end = before.iter().rev().zip(after.iter().rev()).take_while(is_same).count();
    let (before, after) = (&before[..before.len() - end], &after[..after.len() - end]);

    let (gone, new) = (without_counts_of(before, after), without_counts_of(after, before));
    let pairs: Vec<[Option<&(u32, u64)>; 2]> = if gone.is_empty() && new.is_empty() {
        Vec::new()
    } else if before.len() == after.len() {
        before.iter().zip(after).map(|(before, after)| [Some(before), Some(after)]).collect()
    } else {
        gone.into_iter()
            .map(|it| [Some(it), None])
            .chain(new.into_iter().map(|it| [None, Some(it)]))
            .collect()
    };
    let change = |pair: [Option<&(u32, u64)>; 2]| CodeChange {
        row: index,
        site: None,
        lines: pair.map(|line| line.map(|it| it.0)),
        counts: pair.map(|line| line.map_or(0, |it| it.1)),
    };
    pairs.into_iter().map(change).filter(|it| it.counts[0] != it.counts[1]).collect()
}

/// Each of `others` cancels one line that has its count.
fn without_counts_of<'a>(lines: &'a [(u32, u64)], others: &[(u32, u64)]) -> Vec<&'a (u32, u64)> {
    let mut left: BTreeMap<u64, usize> = BTreeMap::new();
    others.iter().for_each(|&(_, count)| *left.entry(count).or_default() += 1);
    let mut is_cancelled =
        |count| left.get_mut(&count).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    lines.iter().filter(|&&(_, count)| !is_cancelled(count)).collect()
}
