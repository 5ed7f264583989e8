//! The sums of a method's bytecodes, lines, sites and loops.

use crate::model::{Loop, Method, Site};
use pprof_frameworks::generated::stable_name;

/// Call this before the calls are added. Returns whether the two have counts of different lines.
pub(super) fn add(sum: &mut Method, method: &Method) -> bool {
    let lacks_counts = |it: &Method| it.bytecodes.is_none() && (it.calls > 0 || it.total_samples > 0);
    sum.counts_at_least |= method.counts_at_least
        || sum.bytecodes.is_some() && lacks_counts(method)
        || method.bytecodes.is_some() && lacks_counts(sum);
    let counted = |it: &Method| it.lines.iter().filter(|it| it.count.is_some()).map(|it| it.line).collect();
    let [before, added]: [Vec<u32>; 2] = [counted(sum), counted(method)];

    sum.source_file = sum.source_file.take().or_else(|| method.source_file.clone());
    sum.bytecodes = method.bytecodes.map(|it| it + sum.bytecodes.unwrap_or(0)).or(sum.bytecodes);
    sum.lines.extend_from_slice(&method.lines);
    sum.join_lines();
    let stable = |site: &Site| Site { target: stable_name(&site.target).into(), ..site.clone() };
    sum.sites.extend(method.sites.iter().map(stable));
    sum.join_sites();
    add_loops(&mut sum.loops, &method.loops);
    !before.is_empty() && !added.is_empty() && before != added
}

/// Several loops can have their heads on one line, so they are matched in order.
fn add_loops(sums: &mut Vec<Loop>, loops: &[Loop]) {
    let mut both = std::mem::take(sums).into_iter().map(|it| (it, 0)).collect::<Vec<_>>();
    both.extend(loops.iter().map(|it| (it.clone(), 1)));
    both.sort_by(|(a, _), (b, _)| (&a.file, a.line).cmp(&(&b.file, b.line)));
    for on_one_line in both.chunk_by(|(a, _), (b, _)| (&a.file, a.line) == (&b.file, b.line)) {
        let (earlier, later) = on_one_line.split_at(on_one_line.partition_point(|&(_, side)| side == 0));
        let iterations = |side: &[(Loop, u8)], at: usize| side.get(at).map_or(0, |(it, _)| it.iterations);
        sums.extend((0..earlier.len().max(later.len())).map(|at| Loop {
            iterations: iterations(earlier, at) + iterations(later, at),
            ..on_one_line[0].0.clone()
        }));
    }
}

/// For a sum that is not of `lines` mode alone.
pub(super) fn drop_counts(method: &mut Method) {
    (method.bytecodes, method.counts_at_least) = (None, false);
    (method.sites, method.loops) = Default::default();
    method.lines.iter_mut().for_each(|line| line.count = None);
    method.join_lines();
}
