//! What a file's weights count. The format has no place to say it, so its content must.

use super::syntax::MILLION;
use crate::model::Unit;

/// The agent's shortest interval, in nanoseconds. No recording has that many samples for each of its stacks.
const LEAST_MEAN_OF_NO_SAMPLES: u128 = 100_000;
/// Rows that only our own profiles have.
const OWN_ROOTS: [&str; 5] = ["[JIT compiler]", "[Garbage collector]", "[JVM]", "[JDK]", "[unwalked stack]"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weights {
    Samples,
    Fractions,
    /// Another tool's nanoseconds or bytes, perhaps.
    Large,
    OwnTimes,
    OwnCalls,
}

impl Weights {
    /// The weights are in millionths.
    pub fn of<'a, const N: usize>(stacks: impl Iterator<Item = (&'a str, [u128; N])>) -> Self {
        let (mut count, mut sum, mut has_fractions) = (0, 0u128, false);
        let (mut is_own, mut has_own_root, mut is_flat) = (true, false, true);
        for (stack, weights) in stacks {
            count += N as u128;
            sum = weights.into_iter().fold(sum, u128::saturating_add);
            has_fractions |= weights.iter().any(|weight| weight % MILLION != 0);
            is_own = is_own && stack.split(';').all(is_own_frame);
            has_own_root |= OWN_ROOTS.contains(&stack);
            is_flat &= !stack.contains([';']) && !stack.starts_with('[');
        }
        match () {
            _ if has_fractions => Self::Fractions,
            _ if is_own && has_own_root => Self::OwnTimes,
            _ if is_own && is_flat && count > 0 => Self::OwnCalls,
            _ if sum / MILLION >= LEAST_MEAN_OF_NO_SAMPLES * count.max(1) => Self::Large,
            _ => Self::Samples,
        }
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::Samples => Unit::Samples,
            Self::Fractions | Self::Large => Unit::Ticks,
            Self::OwnTimes | Self::OwnCalls => Unit::Nanoseconds,
        }
    }

    pub fn note(self) -> &'static str {
        match self {
            Self::Samples => {
                "Collapsed stacks do not say what their weights count. They are shown as samples."
            }
            Self::Fractions => {
                "The weights have fractions, so they are not samples. They are shown in ticks, a million for a weight \
                 of 1. If they are seconds, give report --ticks-per-second 1000000."
            }
            Self::Large => {
                "The weights are too large to be samples, and are shown as ticks. If they are nanoseconds, give report \
                 --ticks-per-second 1000000000."
            }
            Self::OwnTimes => "These stacks are as pprof-jvm writes them, so their weights are nanoseconds.",
            Self::OwnCalls => {
                "These lines are as pprof-jvm writes them in count mode, so their weights are calls."
            }
        }
    }
}

/// `a.B.c(int, long)`, perhaps with a returned type, or `[a.b]`.
fn is_own_frame(frame: &str) -> bool {
    let method = frame.split_once('(').filter(|(_, rest)| rest.ends_with(')') || rest.contains("): "));
    method.is_some_and(|(name, _)| name.contains('.') && !name.ends_with(' '))
        || frame.starts_with('[') && frame.ends_with(']')
}
