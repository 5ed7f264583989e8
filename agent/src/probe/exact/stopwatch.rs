//! Exact mode: times each call of one thread, in ticks of a clock that stands still during the probes.

use super::timing::{ProbeCost, Timing};
use crate::probe::block::Top;
use crate::probe::edges::EdgeKey;
use pprof_native::clock::FastClock;
use pprof_profile::Histogram;
use rustc_hash::FxHashMap;

const RECENT_PLACES: usize = 512;

#[derive(Clone, Default)]
pub struct MethodTimes {
    pub own: u64,
    /// In nanoseconds.
    pub durations: Histogram,
    /// Kotlin has resumed it, so the durations are those of parts of calls.
    pub was_resumed: bool,
}

/// The two times follow the rules of `pprof_profile::Edge`.
#[derive(Clone, Copy, Default)]
pub struct EdgeTimes {
    pub calls: u64,
    pub callee: u64,
    pub caller: u64,
}

#[derive(Default)]
pub struct Timings {
    pub methods: Vec<(u32, MethodTimes)>,
    pub edges: Vec<(EdgeKey, EdgeTimes)>,
}

/// A call of a virtual thread that is off its carrier.
pub struct OpenCall {
    caller: Top,
    id: u32,
    /// Its time so far, at this reading of the clock.
    elapsed: u64,
    reading: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Event {
    Entry,
    #[default]
    Exit,
}

struct Frame {
    caller: Top,
    edge: u32,
    method: u32,
    /// The next frame of the same method further down.
    outer: Option<u32>,
    start: u64,
    /// The fields below cover the time since this.
    accounted_until: u64,
    in_callees: u64,
    /// Time in deeper frames of the same method, during the current callee.
    in_recursion: u64,
}

struct MethodSlot {
    id: u32,
    innermost: Option<u32>,
    times: MethodTimes,
}

#[derive(Default)]
pub struct Stopwatch {
    /// The calls of each method in the scope that the thread is in, if it is in one.
    pub entered: Option<FxHashMap<u32, u64>>,
    frames: Vec<Frame>,
    /// The places of an edge and of its callee, so that a call needs one look-up.
    places: FxHashMap<EdgeKey, (u32, u32)>,
    /// Some of `places`, by the low bits of their keys.
    recent_places: Vec<(EdgeKey, (u32, u32))>,
    method_places: FxHashMap<u32, u32>,
    edges: Vec<EdgeTimes>,
    methods: Vec<MethodSlot>,
    last_reading: u64,
    last_event: Event,
    /// Probe cost that a short interval had no room for. The clock moves in steps, so the next one makes up for it.
    owed: u64,
    now: u64,
    /// How much of the thread's journal is already in here.
    pub booked_entries: usize,
}

impl Stopwatch {
    #[inline]
    pub fn enter(&mut self, reading: u64, caller: Top, id: u32, cost: ProbeCost) {
        self.advance(reading, Event::Entry, cost);
        self.open(caller, id, 1, 0);
    }

    /// Opens a further part of a call that has been counted.
    pub fn enter_again(&mut self, reading: u64, caller: Top, id: u32, cost: ProbeCost) {
        self.advance(reading, Event::Entry, cost);
        self.open(caller, id, 0, 0);
        self.methods[self.method_places[&id] as usize].times.was_resumed = true;
    }

    /// Ends the calls above `top`.
    #[inline]
    pub fn exit(&mut self, reading: u64, top: Top, cost: ProbeCost, clock: &FastClock) {
        self.advance(reading, Event::Exit, cost);
        self.close_above(top, |ticks| clock.to_ns(ticks));
    }

    /// Ends the calls above the innermost of method `id`, which an exception has left open, as of the latest probe.
    /// Returns the top that is left, or `None` without such a call.
    pub fn abandon_above(&mut self, id: u32, timing: &Timing) -> Option<Top> {
        let (clock, innermost) =
            (timing.clock()?, self.frames.iter().rfind(|it| self.methods[it.method as usize].id == id));
        let top = innermost.map(|frame| frame.caller.pushed(id));
        self.close_above(top.unwrap_or_default(), |ticks| clock.to_ns(ticks));
        top
    }

    /// Lets the open calls run until `reading`.
    pub fn run_until(&mut self, reading: u64, cost: ProbeCost) {
        if !self.frames.is_empty() && reading > self.last_reading {
            self.advance(reading, self.last_event, cost);
        }
    }

    /// Leaves out `ticks` that the agent has spent since the last reading.
    pub fn skip(&mut self, ticks: u64) {
        self.last_reading += ticks;
    }

    #[inline]
    fn advance(&mut self, reading: u64, event: Event, probe: ProbeCost) {
        let cost = match (self.last_event, event) {
            (Event::Entry, Event::Exit) => probe.inside,
            (Event::Exit, Event::Entry) => probe.outside,
            _ => probe.inside.midpoint(probe.outside),
        };
        let (elapsed, due) = (reading.saturating_sub(self.last_reading), cost + self.owed);
        self.now += elapsed.saturating_sub(due);
        self.owed = due.saturating_sub(elapsed).min(cost);
        // A harvest may have read the clock after a probe did, yet before that probe's entry was in the journal.
        (self.last_reading, self.last_event) = (reading.max(self.last_reading), event);
    }

    #[inline(always)]
    fn open(&mut self, caller: Top, id: u32, calls: u64, elapsed: u64) {
        let key = EdgeKey::new(caller.method(), id);
        let (edge, method) = match self.recent_places.get(key.0 as usize % RECENT_PLACES) {
            Some(&(recent, place)) if recent == key => place,
            _ => self.look_up(key),
        };
        self.edges[edge as usize].calls += calls;
        let outer = self.methods[method as usize].innermost.replace(self.frames.len() as u32);
        let (start, accounted_until) = (self.now.wrapping_sub(elapsed), self.now);
        self.frames.push(Frame {
            caller,
            edge,
            method,
            outer,
            start,
            accounted_until,
            in_callees: 0,
            in_recursion: 0,
        });
    }

    #[inline(never)]
    fn look_up(&mut self, key: EdgeKey) -> (u32, u32) {
        let place = self.places.get(&key).copied().unwrap_or_else(|| self.place(key));
        self.recent_places.resize(RECENT_PLACES, (EdgeKey(u64::MAX), (0, 0)));
        self.recent_places[key.0 as usize % RECENT_PLACES] = (key, place);
        place
    }

    #[cold]
    fn place(&mut self, key: EdgeKey) -> (u32, u32) {
        let method = *self.method_places.entry(key.callee()).or_insert_with(|| {
            self.methods.push(MethodSlot {
                id: key.callee(),
                innermost: None,
                times: MethodTimes::default(),
            });
            self.methods.len() as u32 - 1
        });
        self.edges.push(EdgeTimes::default());
        *self.places.entry(key).or_insert((self.edges.len() as u32 - 1, method))
    }

    #[inline]
    fn close_above(&mut self, top: Top, to_ns: impl Fn(u64) -> u64) {
        let is_top = |frame: &Frame| frame.caller.pushed(self.methods[frame.method as usize].id) == top;
        let Some(found) = self.frames.iter().rposition(|frame| frame.caller == top || is_top(frame)) else {
            return;
        };
        while self.frames.len() > found && self.frames[found].caller == top {
            self.account(self.frames.len() - 1);
            let Some(frame) = self.frames.pop() else { break };
            let method = &mut self.methods[frame.method as usize];
            method.innermost = frame.outer;
            method.times.durations.record(to_ns(self.now.wrapping_sub(frame.start)));
        }
    }

    /// Books a frame's time up to now. The frames above it have been booked.
    #[inline(always)]
    fn account(&mut self, index: usize) {
        let frame = &mut self.frames[index];
        let elapsed = self.now - std::mem::replace(&mut frame.accounted_until, self.now);
        self.methods[frame.method as usize].times.own += elapsed - std::mem::take(&mut frame.in_callees);
        let edge = &mut self.edges[frame.edge as usize];
        match frame.outer {
            Some(outer) => self.frames[outer as usize].in_recursion += elapsed,
            None => edge.callee += elapsed,
        }
        if let Some(parent) = self.frames[..index].last_mut() {
            parent.in_callees += elapsed;
            edge.caller += elapsed - std::mem::take(&mut parent.in_recursion);
        }
    }

    fn account_open_calls(&mut self) {
        (0..self.frames.len()).rev().for_each(|index| self.account(index));
    }

    /// Takes what was measured since the last harvest, with the time so far of calls that have not ended.
    pub fn harvest(&mut self) -> Timings {
        self.account_open_calls();
        let methods = self.methods.iter_mut().map(|slot| (slot.id, std::mem::take(&mut slot.times)));
        let edges = self
            .places
            .iter()
            .map(|(&key, &(edge, _))| (key, std::mem::take(&mut self.edges[edge as usize])));
        Timings {
            methods: methods
                .filter(|(_, times)| times.own != 0 || !times.durations.counts.is_empty())
                .collect(),
            edges: edges.filter(|(_, times)| times.calls | times.callee | times.caller != 0).collect(),
        }
    }

    /// Takes the open calls out. Until they are resumed their durations grow, but not their running times.
    pub fn suspend(&mut self, timing: &Timing) -> Vec<OpenCall> {
        self.account_open_calls();
        // Read anew, since the booking that came before this is no part of the wait.
        let reading = timing.clock().map_or(0, FastClock::ticks);
        let lift = |frame: Frame| {
            let method = &mut self.methods[frame.method as usize];
            method.innermost = None;
            OpenCall {
                caller: frame.caller,
                id: method.id,
                elapsed: self.now.wrapping_sub(frame.start),
                reading,
            }
        };
        self.frames.drain(..).map(lift).collect()
    }

    pub fn resume(&mut self, calls: &[OpenCall], timing: &Timing) {
        if let Some(clock) = timing.clock().filter(|_| !calls.is_empty()) {
            self.advance(clock.ticks(), self.last_event, timing.cost());
            for call in calls {
                self.open(
                    call.caller,
                    call.id,
                    0,
                    call.elapsed + self.last_reading.saturating_sub(call.reading),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_add_up_under_mutual_recursion_and_a_missed_exit() {
        let (mut stopwatch, mut tops) = (Stopwatch::default(), vec![Top::default()]);
        // a(1) b(10) a(100) c(1000), then an exception is caught in b(10000), which returns to a(100000).
        for (id, ticks) in [(2, 1), (3, 10), (2, 100), (4, 1000)] {
            let caller = tops[tops.len() - 1];
            stopwatch.open(caller, id, 1, 0);
            tops.push(caller.pushed(id));
            stopwatch.now += ticks;
        }
        for (depth, ticks) in [(2, 5000), (2, 5000), (1, 100_000), (0, 0)] {
            stopwatch.close_above(tops[depth], |ticks| ticks);
            stopwatch.now += ticks;
        }
        let timings = stopwatch.harvest();
        let own: Vec<_> =
            timings.methods.iter().map(|(id, times)| (*id, times.own, times.durations.max_ns)).collect();
        assert_eq!(own, [(2, 100_101, 111_111), (3, 10_010, 11_110), (4, 1000, 1000)]);
        let mut edges: Vec<_> =
            timings.edges.iter().map(|(k, t)| (k.caller(), k.callee(), t.callee, t.caller)).collect();
        edges.sort();
        assert_eq!(edges, [(0, 2, 111_111, 0), (2, 3, 11_110, 10_010), (2, 4, 1000, 1000), (3, 2, 0, 1100)]);
    }
}
