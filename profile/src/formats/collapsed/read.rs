//! Reads collapsed stacks, as async-profiler, py-spy, the `stackcollapse` scripts and `difffolded.pl` write them.

use super::frames::Methods;
use super::syntax::{MILLION, has_two_weights, parse_line, stack_lines};
use crate::analysis::derive::derive_times;
use crate::formats::import::{CallTree, fault_in_line, new_profile};
use crate::model::{Profile, Unit, limits, validate};

const NO_STACK: &str = "[no stack]";
const UNIT_NOTE: &str = "Collapsed stacks do not say what their weights count. They are shown as samples; \
    those that pprof-jvm writes are nanoseconds, or calls in count mode.";
const FRACTIONS_NOTE: &str = "The weights have fractions, so they are not samples. They are shown in ticks, a \
    million for a weight of 1. If they are seconds, give report --ticks-per-second 1000000.";

pub(crate) fn read(text: &str) -> Result<Profile, String> {
    let mut profile = read_column::<1>(text, 0)?;
    if let Some((number, _)) = stack_lines(text).find(|(_, line)| has_two_weights(line)) {
        profile.notes.push(format!(
            "Line {number} ends in two numbers, but others do not. The first is read as part of a frame's name."
        ));
    }
    Ok(profile)
}

/// The profiles before and after.
pub(crate) fn read_differential(text: &str) -> Result<[Profile; 2], String> {
    Ok([read_column::<2>(text, 0)?, read_column::<2>(text, 1)?])
}

fn read_column<const WEIGHTS: usize>(text: &str, column: usize) -> Result<Profile, String> {
    let stacks = || {
        stack_lines(text)
            .map(|(number, line)| parse_line::<WEIGHTS>(line).map_err(|it| fault_in_line(number, line, it)))
    };
    let mut weights = stacks().map_while(Result::ok).flat_map(|(_, weights)| weights);
    let has_fractions = weights.any(|weight| weight % MILLION != 0);
    let (unit, divisor, note) =
        if has_fractions { (Unit::Ticks, 1, FRACTIONS_NOTE) } else { (Unit::Samples, MILLION, UNIT_NOTE) };

    let (mut methods, mut tree) = (Methods::default(), CallTree::default());
    for line in stacks() {
        let (stack, weights) = line?;
        let mut frames: Vec<&str> = frames(stack).take(limits::DEPTH.most + 1).collect();
        limits::DEPTH.check(frames.len())?;
        if frames.is_empty() {
            frames.push(NO_STACK);
        }
        // A stack that only the other side has is no part of this one.
        if weights[column] > 0 || WEIGHTS == 1 {
            let weight = (weights[column] / divisor).try_into().unwrap_or(u64::MAX);
            tree.add(frames.into_iter().map(|frame| methods.index(frame)), weight);
        }
        limits::METHODS.check(methods.rows.len())?;
        limits::IMPORTED_NODES.check(tree.size())?;
    }

    let mut profile = new_profile("collapsed stacks", unit);
    profile.methods = methods.rows;
    tree.store_in(&mut profile);
    validate::check_sums(&profile)?;
    derive_times(&mut profile);
    profile.run.no_call_counts = true;
    profile.run.samples = profile.paths.iter().map(|path| path.samples).sum();
    profile.notes.push(note.into());
    Ok(profile)
}

fn frames(stack: &str) -> impl Iterator<Item = &str> {
    stack.split(';').map(str::trim).filter(|frame| !frame.is_empty())
}
