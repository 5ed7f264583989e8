//! Starts and stops the chosen source, as the recording and the listeners come and go.

use super::names::Names;
use super::outlet::{Listener, Outlet};
use super::pace::Pace;
use super::sink::{Activity, Sink};
use super::traced::{Trace, Traced};
use super::walked::Walked;
use super::watch::Watch;
use super::watches::Watches;
use crate::methods::Methods;
use crate::threads::LiveThread;
use pprof_profile::Wait;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const LISTENERS_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Walker,
    Jvmti,
}

/// Threads whose traces are needed.
type Changed = Vec<Arc<LiveThread>>;

pub struct Engine {
    pub watches: Watches,
    /// The recording's interval if the user has named none. Only that one is lengthened.
    pub default_interval: Option<Duration>,
    interval: Option<Duration>,
    source: Option<Source>,
    walked: Option<Result<Walked, String>>,
    /// `None` while nothing is sampled.
    pace: Option<Pace>,
    listeners_added: u64,
}

impl Engine {
    pub fn new(sink: &'static dyn Sink, methods: &'static Methods) -> Self {
        let watches = Watches::new(Outlet { sink, listeners: Vec::new() }, Names::new(methods));
        Self {
            watches,
            default_interval: None,
            interval: None,
            source: None,
            walked: None,
            pace: None,
            listeners_added: 0,
        }
    }

    pub fn is_sampling(&self) -> bool {
        self.pace.is_some()
    }

    /// The error says why the source is JVMTI.
    pub fn choose_source(
        &mut self,
        portable: bool,
        new: impl FnOnce() -> Result<Walked, String>,
    ) -> Result<(), String> {
        self.stop();
        let chosen = match (!portable).then(|| self.walked.get_or_insert_with(new)) {
            None => Err("probe=portable asks for them".into()),
            Some(Err(reason)) => Err(reason.clone()),
            Some(Ok(walked)) => {
                walked.claim_signal().then_some(()).ok_or("the program uses both SIGURG and SIGWINCH".into())
            }
        };
        self.source = Some(if chosen.is_ok() { Source::Walker } else { Source::Jvmti });
        self.adjust();
        chosen
    }

    /// The walker, if it is sampling.
    fn walking(&mut self) -> Option<(&mut Walked, &mut Watches, &mut Pace)> {
        let walked = self.walked.as_mut()?.as_mut().ok().filter(|_| self.source == Some(Source::Walker))?;
        Some((walked, &mut self.watches, self.pace.as_mut()?))
    }

    pub fn set_interval(&mut self, interval: Option<Duration>) {
        self.interval = interval;
        self.adjust();
    }

    pub fn add_listener(&mut self, listener: Listener) -> u64 {
        self.flush();
        self.listeners_added += 1;
        self.watches.outlet.listeners.push((self.listeners_added, listener));
        self.adjust();
        self.listeners_added
    }

    pub fn remove_listener(&mut self, number: u64) {
        self.flush();
        self.watches.outlet.listeners.retain(|&(other, _)| other != number);
        self.adjust();
    }

    fn adjust(&mut self) {
        let is_heard = !self.watches.outlet.listeners.is_empty();
        let wanted = match self.interval {
            Some(interval) if self.interval != self.default_interval => Some((interval, true)),
            _ if is_heard => Some((LISTENERS_INTERVAL, true)),
            default => default.map(|interval| (interval, false)),
        };
        let Some((interval, is_fixed)) = wanted.filter(|_| self.source.is_some()) else { return self.stop() };
        match &mut self.pace {
            Some(pace) if pace.is(interval, is_fixed) => {}
            Some(pace) => *pace = Pace::new(interval, is_fixed),
            None => {
                self.pace = Some(Pace::new(interval, is_fixed));
                self.watches.all.values_mut().for_each(Watch::restart);
                self.walking().into_iter().for_each(|(walked, watches, pace)| walked.start(watches, pace));
            }
        }
    }

    fn stop(&mut self) {
        if let Some(Ok(walked)) = &mut self.walked {
            walked.stop(&mut self.watches);
        }
        self.pace = None;
    }

    pub fn add(&mut self, mut watch: Watch) {
        let id = watch.thread.id;
        if self.watches.all.contains_key(&id) {
            return;
        }
        if self.is_sampling() {
            watch.restart();
            self.walking().inspect(|(walked, ..)| walked.arm(&mut watch));
            self.watches.wake(id);
        }
        self.watches.all.insert(id, watch);
    }

    pub fn remove(&mut self, id: u64) {
        if self.is_sampling() {
            self.watches.take_last_look(id);
        }
        self.walking().into_iter().for_each(|(walked, watches, _)| _ = walked.take_captures(watches));
        if let Some(watch) = self.watches.all.remove(&id).filter(|_| self.is_sampling()) {
            self.watches.close(watch);
        }
    }

    pub fn flush(&mut self) {
        self.walking().into_iter().for_each(|(walked, watches, pace)| _ = walked.round(watches, pace, true));
        if self.is_sampling() {
            self.watches.flush();
        }
    }

    /// Returns the time until the next round, or `None` if the walker is not sampling.
    pub fn walk_round(&mut self) -> Option<Duration> {
        let (walked, watches, pace) = self.walking()?;
        Some(walked.round(watches, pace, false))
    }

    /// `None` if JVMTI is not sampling. Otherwise the time until the next round, and whom to trace if that is due.
    pub fn begin_trace_round(&mut self) -> Option<(Duration, Option<Changed>)> {
        let round = self.pace.as_ref().filter(|_| self.source == Some(Source::Jvmti))?.round();
        self.watches.outlet.sink.tick(self.watches.usual_gap(round));
        let changed = self.watches.look(Instant::now(), false).map(|ids| {
            let watches = ids.iter().filter_map(|id| self.watches.all.get(id));
            let theirs = watches.filter(|watch| !watch.thread.is_ours.load(Relaxed));
            theirs.map(|watch| watch.thread.clone()).collect()
        });
        Some((round, changed))
    }

    pub fn take_trace(&mut self, id: u64, trace: Option<Trace>, traced: &mut Traced) {
        let Some(usual_gap) = self.pace.as_ref().map(|pace| self.watches.usual_gap(pace.round())) else {
            return;
        };
        let Watches { all, outlet, names, .. } = &mut self.watches;
        let Some(watch) = all.get_mut(&id) else { return };
        let sight = trace.map(|trace| traced.sight(&trace, watch, names));
        if !watch.is_waiting() {
            watch.send_stop(Wait::GcPause, traced.paused_ns(), None, outlet);
        }
        match sight {
            Some(sight) if sight.activity == Activity::Running => {
                watch.settle(None, usual_gap, outlet);
                let weight_ns = watch.bill_look();
                watch.send_running(sight, watch.looked, weight_ns, outlet);
            }
            waiting => watch.settle(waiting, usual_gap, outlet),
        }
    }
}
