//! What the live commands share in facing the user: names, consent, progress and Ctrl-C.

use super::hotspot::Jvm;
use anstream::{eprint, eprintln};
use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use pprof_native::launch::is_ignored;
use pprof_options::MethodName;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::io::{IsTerminal, stdin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(20);
const INTERRUPTED_EXIT: i32 = 130;

/// What changing a class costs a call that is under way in it.
pub(crate) const INTERPRETED: &str =
    "HotSpot interprets that call from now until it returns, so its own loops run slower.";

pub(crate) fn text(untrusted: &str) -> String {
    pprof_profile::terminal_safe(untrusted).into_owned()
}

pub(crate) fn method_name(method: &MethodName) -> String {
    text(&pprof_profile::readable_name(&method.class, &method.name, &method.descriptor))
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub(crate) fn time(duration: Duration) -> String {
    pprof_profile::format_duration(duration.as_nanos() as u64)
}

/// Says what a knock-out does, and goes on only with `--yes` or a typed yes.
pub(crate) fn consent(plan: &str, yes: bool, interrupt: &Interrupt) -> Result<()> {
    eprintln!(
        "A knock-out CHANGES WHAT THE PROGRAM DOES.\n{plan}\n\
         The skipped work stays undone: requests may fail, data may go wrong, and threads may die."
    );
    if yes {
        return Ok(());
    }
    eprint!("Go ahead? [y/N] ");
    let reader = thread::spawn(|| stdin().lines().next()?.ok());
    while !reader.is_finished() {
        interrupt.sleep(TICK)?;
    }
    if !stdin().is_terminal() {
        eprintln!();
    }
    match reader.join().ok().flatten().map(|answer| answer.trim().to_lowercase()).as_deref() {
        Some("y" | "yes") => Ok(()),
        Some(_) => bail!("nothing was changed"),
        None => bail!("nothing was changed, as nobody answered; --yes agrees without being asked"),
    }
}

/// The first Ctrl-C asks the command to tidy up and end; a second one ends it at once.
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let flag = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED_EXIT, flag.clone())?;
        for signal in
            [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| signal != SIGHUP || !is_ignored(signal))
        {
            signal_hook::flag::register(signal, flag.clone())?;
        }
        Ok(Self(flag))
    }

    pub fn happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.happened(), "interrupted");
        Ok(())
    }

    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < duration {
            self.check()?;
            thread::sleep(TICK.min(duration));
        }
        Ok(())
    }

    /// Shows a progress bar until the time is up, Ctrl-C comes, the JVM exits or `go_on` says no.
    pub fn wait_with_bar(
        &self,
        label: Option<&'static str>,
        duration: Duration,
        jvm: &Jvm,
        mut go_on: impl FnMut() -> bool,
    ) {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {msg}").expect("a valid template");
        let bar = label.map_or_else(ProgressBar::hidden, |label| {
            ProgressBar::new(duration.as_millis() as u64).with_style(style).with_prefix(label)
        });
        let start = Instant::now();
        while start.elapsed() < duration && !self.happened() && jvm.process.is_alive() && go_on() {
            bar.set_position(start.elapsed().as_millis() as u64);
            bar.set_message(format!(
                "{} s of {}; Ctrl-C ends it early",
                start.elapsed().as_secs(),
                time(duration)
            ));
            thread::sleep(TICK);
        }
        bar.finish_and_clear();
    }
}
