//! Collapsed stacks: a line for each stack, with its frames from the root joined by `;`, then its weight.

mod frames;
mod read;
mod syntax;
mod weights;

pub(crate) use frames::split_frame;
pub(crate) use read::{read, read_differential};
pub(crate) use syntax::{is_collapsed, is_differential};

use crate::analysis::Analysis;
use crate::analysis::stacks::{Stack, call_tree, stacks};
use crate::model::Measure;
use crate::model::names::terminal_safe;
use std::io::{self, Write};

/// The weights are running time. A profile without times gets a line for each method, with its calls.
pub(crate) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let names: Vec<String> = profile.names().iter().map(|name| frame_name(name)).collect();
    if !profile.has(Measure::Running) {
        let mut called = names.iter().zip((0..).map(|it| profile.calls(it).weight())).filter(|it| it.1 > 0);
        return called.try_for_each(|(name, calls)| writeln!(out, "{name} {calls}"));
    }
    let (mut stacks, (_, node_of)) = (stacks(profile), call_tree(profile));
    let path = |stack: &Stack| (stack.top.parent.map(|it| node_of[it as usize]), stack.top.method);
    stacks.retain(|stack| stack.measure == Measure::Running);
    stacks.sort_by_key(path);
    for on_all_threads in stacks.chunk_by(|a, b| path(a) == path(b)) {
        let mut frames: Vec<&str> =
            on_all_threads[0].frames(profile).map(|it| &*names[it.method as usize]).collect();
        frames.reverse();
        let weight: u64 = on_all_threads.iter().map(|stack| stack.value).sum();
        writeln!(out, "{} {weight}", frames.join(";"))?;
    }
    Ok(())
}

/// The format has no escapes, so a name must do without its separators.
fn frame_name(name: &str) -> String {
    match terminal_safe(name).trim() {
        "" => "[unnamed]".into(),
        name => name.replace(';', ":"),
    }
}
