//! Collapsed stacks: a line for each stack, with its frames from the root joined by `;`, then its weight.

mod frames;
mod read;
mod syntax;

pub(crate) use read::{read, read_differential};
pub(crate) use syntax::{is_collapsed, is_differential};

use crate::analysis::weighted_stacks::{WeightedStack, weighted_stacks};
use crate::model::Profile;
use crate::model::names::{readable_names, terminal_safe};
use std::io::{self, Write};

/// The weights are running time. A profile without times gets a line for each method, with its calls.
pub(crate) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let names: Vec<String> = readable_names(&profile.methods).iter().map(|name| frame_name(name)).collect();
    if !profile.has_times() {
        let mut called = names.iter().zip(&profile.methods).filter(|(_, method)| method.calls > 0);
        return called.try_for_each(|(name, method)| writeln!(out, "{name} {}", method.calls));
    }
    let place = |stack: &WeightedStack| (stack.below, stack.method);
    let mut stacks = weighted_stacks(profile);
    stacks.retain(|stack| stack.running_ns > 0);
    stacks.sort_by_key(place);
    for on_all_threads in stacks.chunk_by(|a, b| place(a) == place(b)) {
        let mut frames: Vec<&str> =
            on_all_threads[0].methods(profile).map(|it| &*names[it as usize]).collect();
        frames.reverse();
        let weight: u64 = on_all_threads.iter().map(|stack| stack.running_ns).sum();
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
