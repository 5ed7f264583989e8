//! The heavy paths from the top down, in a screen.

use crate::analysis::Analysis;
use crate::model::{Figure, Interner, Measure, Node};
use crate::render::marks;
use crate::render::table::Table;
use pprof_frameworks::generated::is_proxy;
use std::cmp::Reverse;
use std::io::{self, Write};

const ROWS: usize = 40;

/// A method under one chain of callers.
#[derive(Clone, Default)]
struct Branch {
    running: u64,
    samples: u64,
    /// Running time, and the waits that its code answers for.
    caused: u64,
    /// The heaviest first.
    children: Vec<usize>,
}

pub fn write_tree(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let (nodes, node_of) = without_recursion(profile);
    // The last is above all the stacks.
    let (top, mut branches) = (nodes.len(), vec![Branch::default(); nodes.len() + 1]);
    for sample in profile.times() {
        let branch = &mut branches[node_of[sample.frame as usize] as usize];
        branch.running += sample.of(Measure::Running);
        branch.samples += if sample.measure == Measure::Running { sample.samples } else { 0 };
        branch.caused += profile.caused_ns(sample);
    }
    for (index, node) in nodes.iter().enumerate().rev() {
        let Branch { running, samples, caused, .. } = branches[index];
        let parent = &mut branches[node.parent.map_or(top, |it| it as usize)];
        (parent.running, parent.samples, parent.caused) =
            (parent.running + running, parent.samples + samples, parent.caused + caused);
        parent.children.extend((caused > 0).then_some(index));
    }
    let weights: Vec<u64> = branches.iter().map(|it| it.caused).collect();
    branches.iter_mut().for_each(|it| it.children.sort_by_key(|&child| (Reverse(weights[child]), child)));

    // A frame that only passes its time on is left out, unless it is at the edge of the user's code or has a loop.
    let is_own = |index: usize| profile.own_code().contains(&profile.methods[nodes[index].method as usize]);
    let calls = |index: usize| profile.calls(nodes[index].method);
    let tells = |&index: &usize| {
        let (Some(parent), Some(&child)) = (nodes[index].parent, branches[index].children.first()) else {
            return true;
        };
        let is_edge = is_own(index) != is_own(parent as usize) || is_own(index) && !is_own(child);
        is_edge && !is_proxy(&profile.methods[nodes[index].method as usize].class)
            || weights[child] < weights[index] / 10 * 8
            || calls(index).known().is_some_and(|it| calls(child).weight() / 10 >= it)
    };
    let mut shown: Vec<usize> =
        (0..top).filter(|&it| weights[it] * 100 >= weights[top]).filter(tells).collect();
    shown.sort_by_key(|&it| (Reverse(weights[it]), it));
    shown.truncate(ROWS);

    let (mut table, unit) =
        (Table::new(&["total", "total%", "waiting", "calls"], "method"), profile.measures.unit);
    let mut pending: Vec<(usize, usize, bool)> =
        branches[top].children.iter().rev().map(|&it| (it, 0, false)).collect();
    while let Some((index, depth, skipped)) = pending.pop() {
        let (branch, is_shown) = (&branches[index], shown.contains(&index));
        if is_shown {
            let running = if branch.samples > 0 {
                Figure::sampled(branch.running, branch.samples)
            } else {
                Figure::exact(branch.running)
            };
            let figures = [
                marks::time(running.unless_zero(), unit),
                marks::share(running, branches[top].running),
                marks::time(Figure::exact(branch.caused - branch.running).unless_zero(), unit),
                marks::count(calls(index)),
            ];
            let name = profile.name(nodes[index].method);
            table.push(figures, &format!("{}{}{name}", " ".repeat(depth), if skipped { "... " } else { "" }));
        }
        let heavy = branch.children.iter().rev().filter(|&&it| weights[it] * 100 >= weights[top]);
        pending.extend(heavy.map(|&it| (it, depth + usize::from(is_shown), !is_shown)));
    }
    writeln!(out, "The heavy paths, from the top down\n")?;
    table.write(out)?;
    writeln!(
        out,
        "  ... stands for callers that only pass the time on. Calls are the method's, from anywhere."
    )
}

/// The call tree, and each frame's node in it. A method that its own package calls again stays one node.
fn without_recursion(profile: &Analysis) -> (Vec<Node>, Vec<u32>) {
    let (mut nodes, mut node_of) = (Interner::<Node>::default(), Vec::<u32>::new());
    let packages: Vec<&str> = profile.methods.iter().map(|it| it.package()).collect();
    for frame in &profile.frames {
        let (parent, node) =
            (frame.parent.map(|it| node_of[it as usize]), |it: u32| nodes.values()[it as usize]);
        let again = std::iter::successors(parent, |&it| node(it).parent)
            .take_while(|&it| packages[node(it).method as usize] == packages[frame.method as usize])
            .find(|&it| node(it).method == frame.method);
        node_of.push(again.unwrap_or_else(|| nodes.intern(Node { parent, method: frame.method })));
    }
    (nodes.into_values(), node_of)
}
