//! Step 2, as the user sees it.

use super::pools::{Pool, Time};
use super::samples::{Author, Frame};
use super::stacks::{Doubt, LEAST_SAMPLES, LEAST_SHARE, Stack};
use crate::live::terminal::{percent, text};
use anstream::println;
use pprof_profile::{State, Wait};

const SHOWN_STACKS: usize = 3;
/// The innermost frames are always shown. Further out, only the user's are.
const INNER_FRAMES: usize = 4;
const MOST_FRAMES: usize = 16;

pub(super) fn threads(pool: &Pool) -> String {
    match pool.tids.len() {
        1 => format!("thread \"{}\"", text(&pool.name)),
        count => format!("{count} threads \"{}\"", text(&pool.name)),
    }
}

pub(super) fn load(time: Time, load: f64) -> String {
    match time {
        Time::Running => format!("{} of a CPU", percent(load)),
        Time::Waiting => format!("{load:.1} threads at a time"),
    }
}

/// Empty while running.
pub(super) fn activity(state: &State) -> String {
    let doing = match (state.waiting, &state.lock) {
        (None, _) => return String::new(),
        (Some(Wait::Lock), Some(class)) => &format!("waiting for a lock on a {}", text(class)),
        (Some(Wait::Lock), None) => "waiting for a lock",
        (Some(Wait::Sleep), _) => "sleeping",
        (Some(Wait::Park), _) => "parked",
        (Some(Wait::ObjectWait), _) => "in Object.wait",
        (Some(Wait::Native), _) => "waiting in I/O or other native code",
        (Some(_), _) => "waiting",
    };
    format!(", {doing}")
}

pub(super) fn stacks(stacks: &[Stack], chosen: usize, total: u64) {
    let is_shown =
        |index: usize| index == 0 || index == chosen || index < SHOWN_STACKS && stacks[index].share >= 0.02;
    let (shown, rest): (Vec<_>, Vec<_>) = (0..stacks.len()).partition(|&index| is_shown(index));
    for (number, stack) in shown.into_iter().map(|index| (index + 1, &stacks[index])) {
        let (share, doing) = (percent(stack.share), activity(stack.state));
        println!("  Stack {number}: {share}, {} of {total} {}{doing}", stack.samples, unit(stack));
        frames(&stack.frames, stack.suspect()).iter().for_each(|line| println!("      {line}"));
    }
    if let Some(&next) = rest.first() {
        println!("  {} rarer stacks, none above {}", rest.len(), percent(stacks[next].share.max(0.01)));
    }
}

fn unit(stack: &Stack) -> &'static str {
    if stack.state.waiting.is_none() { "samples" } else { "ms" }
}

fn frames(frames: &[Frame], suspect: Frame) -> Vec<String> {
    let (mut lines, mut shown, mut left_out) = (Vec::new(), 0, 0);
    let gap =
        |count: usize| (count > 0).then(|| format!("… {count} frame{}", if count == 1 { "" } else { "s" }));
    for frame in frames.iter().rev().filter(|it| it.author != Author::Generator) {
        let is_telling = frame.author >= suspect.author.max(Author::User) && shown < MOST_FRAMES;
        if shown < INNER_FRAMES || is_telling || frame.index == suspect.index {
            lines.extend(gap(std::mem::take(&mut left_out)));
            lines.push(frame.name());
            shown += 1;
        } else {
            left_out += 1;
        }
    }
    lines.extend(gap(left_out));
    lines
}

pub(super) fn suspect(stack: &Stack, time: Time) {
    let frame = stack.suspect();
    let at_line = match frame.line {
        0 => String::new(),
        _ => format!(", {} of that at this line", percent(stack.line_share)),
    };
    println!(
        "  Suspect: {}; it has {} of the {} time{at_line}.",
        frame.name(),
        percent(stack.share),
        time.name()
    );
    if let Some(caller) = stack.own_caller() {
        println!("  Your code leads there at {}.", caller.name());
    }
}

pub(super) fn doubt(doubt: Doubt, stack: &Stack, pid: u32) {
    let profile = format!("`pprof-jvm attach {pid}` records the whole profile");
    match doubt {
        Doubt::FewSamples => println!(
            "  No suspect: the stack has {} {}, and it takes {LEAST_SAMPLES}. Try a longer --window.",
            stack.samples,
            unit(stack)
        ),
        Doubt::SmallShare => {
            println!("  No suspect: no method has {} of the time.\n  {profile}.", percent(LEAST_SHARE));
        }
        Doubt::NoMethod => println!("  No suspect: these samples show no Java method.\n  {profile}."),
    }
}
