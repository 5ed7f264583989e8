//! The slices of one thread. Their lengths are measured, but their places only roughly, so they are moved to fit.

use crate::probe::scopes::ScopeId;
use pprof_profile::Span;

/// A look at the threads comes at most this long after what it finds, so waits are misplaced by no more.
const MOST_DISPLACED_NS: u64 = 100_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slice {
    pub start_ns: u64,
    pub duration_ns: u64,
    pub node: u32,
    pub waiting: bool,
    pub scope: ScopeId,
}

/// Moves slices that pass `end_ns` back into the gaps before them. A wait that was learnt of late has left such a gap,
/// and has pushed on all that came after it.
pub fn fit_before(slices: &mut [Slice], end_ns: u64) {
    let mut limit_ns = end_ns.max(slices.iter().map(|slice| slice.duration_ns).sum());
    for slice in slices.iter_mut().rev() {
        slice.start_ns = slice.start_ns.min(limit_ns.saturating_sub(slice.duration_ns));
        limit_ns = slice.start_ns;
    }
}

/// Samples tell how long a thread was stopped, but not quite when. This makes it wait in each pause, and takes that time
/// from the nearest waits and gaps. `None` if they are too short, as for a thread that runs on in native code.
pub fn around_pauses(slices: &[Slice], pauses: &[Span], end_ns: u64) -> Option<Vec<Slice>> {
    let (mut moved, mut at_ns) = (Vec::new(), 0);
    for slice in with_room_for(pauses, slices, end_ns)? {
        at_ns = slice.start_ns.max(at_ns);
        let mut push = |until_ns: u64, waiting| {
            let duration_ns = until_ns.saturating_sub(at_ns);
            moved.extend((duration_ns > 0).then_some(Slice {
                start_ns: at_ns,
                duration_ns,
                waiting,
                ..slice
            }));
            at_ns += duration_ns;
            at_ns
        };
        if slice.waiting {
            push(slice.start_ns + slice.duration_ns, true);
            continue;
        }
        let from_ns = push(0, false);
        let mut until_ns = from_ns + slice.duration_ns;
        for pause in &pauses[pauses.partition_point(|it| it.start_ns + it.duration_ns <= from_ns)..] {
            if pause.start_ns >= until_ns {
                break;
            }
            let stopped_ns = push(pause.start_ns, false);
            until_ns += push(pause.start_ns + pause.duration_ns, true) - stopped_ns;
        }
        push(until_ns, false);
    }
    Some(moved)
}

/// Starts the last slices earlier, at the cost of the waits before them, so that the pauses push none past the end.
fn with_room_for(pauses: &[Span], slices: &[Slice], end_ns: u64) -> Option<Vec<Slice>> {
    let mut limit_ns = slices.last().map_or(0, |last| last.start_ns + last.duration_ns).max(end_ns);
    let mut slices = slices.to_vec();
    for slice in slices.iter_mut().rev() {
        if slice.waiting {
            slice.duration_ns = slice.duration_ns.min(limit_ns.saturating_sub(slice.start_ns));
        } else {
            limit_ns = latest_start(slice.duration_ns, pauses, limit_ns)
                .filter(|latest_ns| latest_ns + MOST_DISPLACED_NS >= slice.start_ns)?;
        }
        slice.start_ns = slice.start_ns.min(limit_ns);
    }
    Some(slices)
}

/// For a thread to run for this long by `end_ns`.
fn latest_start(running_ns: u64, pauses: &[Span], end_ns: u64) -> Option<u64> {
    let mut start_ns = end_ns.checked_sub(running_ns)?;
    for pause in pauses[..pauses.partition_point(|it| it.start_ns < end_ns)].iter().rev() {
        if pause.start_ns + pause.duration_ns < start_ns {
            break;
        }
        start_ns = start_ns.checked_sub(pause.duration_ns.min(end_ns - pause.start_ns))?;
    }
    Some(start_ns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_that_pass_the_end_keep_their_lengths_and_close_the_nearest_gaps() {
        let slice = |(start_ns, duration_ns)| Slice { start_ns, duration_ns, ..Slice::default() };
        for (end_ns, starts) in [(100, [5, 30, 60]), (70, [5, 30, 50]), (45, [5, 15, 25]), (30, [0, 10, 20])]
        {
            let mut slices = [(5, 10), (30, 10), (60, 20)].map(slice);
            fit_before(&mut slices, end_ns);
            assert_eq!(slices.map(|it| it.start_ns), starts, "{end_ns}");
        }
    }

    #[test]
    fn a_thread_waits_in_each_pause_unless_it_has_no_time_to() {
        const MS: u64 = 1_000_000;
        let slice = |(start, length, waiting)| Slice {
            start_ns: start * MS,
            duration_ns: length * MS,
            waiting,
            ..Slice::default()
        };
        let pauses = [(10, 5), (20, 200)]
            .map(|(start, length)| Span { start_ns: start * MS, duration_ns: length * MS });
        let stopped = [(0, 25, false), (25, 210, true), (235, 10, false)].map(slice);
        let moved = [
            (0, 10, false),
            (10, 5, true),
            (15, 5, false),
            (20, 200, true),
            (220, 10, false),
            (230, 5, true),
        ];
        assert_eq!(
            around_pauses(&stopped, &pauses, 245 * MS).unwrap(),
            [&moved.map(slice)[..], &stopped[2..]].concat()
        );
        assert_eq!(around_pauses(&[slice((0, 245, false))], &pauses, 245 * MS), None);
    }

    #[test]
    fn pauses_lose_no_time_and_push_nothing_past_the_end() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut spans = |count, longest, widest_gap| {
            let mut at_ns = 0;
            let span = |_| {
                let span =
                    Span { start_ns: at_ns + random.u64(..=widest_gap), duration_ns: random.u64(1..longest) };
                at_ns = span.start_ns + span.duration_ns;
                (span, random.bool())
            };
            (0..count).map(span).collect::<Vec<_>>()
        };
        let total = |slices: &[Slice], waiting| -> u64 {
            slices.iter().filter(|it| it.waiting == waiting).map(|it| it.duration_ns).sum()
        };
        for widest_gap in [0, 5].repeat(1000) {
            let slice = |(Span { start_ns, duration_ns }, waiting)| Slice {
                start_ns,
                duration_ns,
                waiting,
                ..Slice::default()
            };
            let slices: Vec<_> = spans(8, 20, widest_gap).into_iter().map(slice).collect();
            let end_ns = slices[7].start_ns + slices[7].duration_ns;
            let mut pauses: Vec<_> = spans(4, 15, 30).into_iter().map(|it| it.0).collect();
            pauses.retain(|it| it.start_ns + it.duration_ns < end_ns);
            let is_paused =
                |ns: u64| pauses.iter().any(|it| (it.start_ns..it.start_ns + it.duration_ns).contains(&ns));
            let fits = (0..end_ns).filter(|&ns| !is_paused(ns)).count() as u64 >= total(&slices, false);
            let moved = around_pauses(&slices, &pauses, end_ns);
            assert_eq!(moved.is_some(), fits, "{slices:?} {pauses:?}");
            let Some(moved) = moved else { continue };
            assert_eq!(total(&moved, false), total(&slices, false));
            let gaps_ns = end_ns - total(&slices, false) - total(&slices, true);
            assert!((0..=gaps_ns).contains(&(total(&moved, true) - total(&slices, true))));
            let mut at_ns = 0;
            for slice in moved {
                assert!(slice.start_ns >= at_ns);
                at_ns = slice.start_ns + slice.duration_ns;
                assert!(at_ns <= end_ns && (slice.waiting || !(slice.start_ns..at_ns).any(is_paused)));
            }
        }
    }
}
