//! Reads collapsed stacks, as async-profiler, py-spy, the `stackcollapse` scripts and `difffolded.pl` write them.

use super::frames::Methods;
use super::syntax::{MILLION, has_two_weights, parse_line, stack_lines};
use super::weights::Weights;
use crate::formats::import::{CallTree, fault_in_line, new_profile};
use crate::model::{Count, Measure, Measures, Mode, Profile, Sample, What, limits};

/// Of the lines that we write, on average.
const LEAST_LINE_BYTES: usize = 20;
const NO_STACK: &str = "[no stack]";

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
    let kind = Weights::of(stacks().map_while(Result::ok));
    let divisor = if kind == Weights::Fractions { 1 } else { MILLION };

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
        limits::METHODS.check_in(methods.rows.len(), text.len(), LEAST_LINE_BYTES)?;
        limits::IMPORTED_NODES.check(tree.size())?;
    }

    let measures =
        Measures { is_sampled: kind == Weights::Samples, ..Measures::only(&[Measure::Running], kind.unit()) };
    let mut profile = new_profile("collapsed stacks", measures);
    profile.methods = methods.rows;
    tree.store_in(&mut profile);
    profile.check_sums()?;
    profile.run.samples = profile.samples.iter().map(|it| it.samples).sum();
    if kind == Weights::OwnCalls {
        let calls = |it: &Sample| {
            Count::of_run(What::Method(profile.frame(it.frame).method), Measure::Calls, it.value)
        };
        profile.counts = profile.samples.iter().map(calls).collect();
        (profile.run.mode, profile.measures) = (Mode::Count, Measures::only(&[Measure::Calls], kind.unit()));
        (profile.samples, profile.frames, profile.states) = Default::default();
    }
    profile.join_rows();
    profile.notes.push(kind.note().into());
    Ok(profile)
}

fn frames(stack: &str) -> impl Iterator<Item = &str> {
    stack.split(';').map(str::trim).filter(|frame| !frame.is_empty())
}
