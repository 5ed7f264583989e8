//! What the commands print: messages, results, and progress, which shows on a terminal and never in a pipe or a file.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use pprof_profile::{format_duration, terminal_safe};
use std::io::{self, BufWriter, IsTerminal, Write, stderr};
use std::path::Path;
use std::time::{Duration, Instant};

const REDRAW: Duration = Duration::from_millis(100);

/// Prints a line of our own on stderr. A closed stderr must not cost the profile, as `eprintln!` would.
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), "pprof-jvm: {}", format_args!($($text)*));
    }};
}
pub(crate) use say;

pub fn shown(path: &Path) -> String {
    terminal_safe(&path.to_string_lossy()).into_owned()
}

/// Writes to stdout. A reader that has seen enough, like `head`, is no error.
pub fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to stdout"),
    }
}

/// A step that has a line to itself until it is dropped. Nothing else may print meanwhile.
pub(crate) struct Phase(ProgressBar);

impl Phase {
    /// A step of unknown length. Without a label, nothing shows.
    pub fn begin(label: impl Into<Option<&'static str>>) -> Self {
        let Some(label) = label.into() else { return Self(ProgressBar::hidden()) };
        Self::show(ProgressBar::new_spinner(), "{spinner} {msg} ({elapsed})", label)
    }

    /// A step through this many items.
    pub fn counting(label: &'static str, items: usize) -> Self {
        if items < 2 {
            return Self::begin(label);
        }
        let template = "{msg} {wide_bar} {human_pos} of {human_len} ({elapsed})";
        Self::show(ProgressBar::new(items as u64), template, label)
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    fn show(bar: ProgressBar, template: &str, label: &'static str) -> Self {
        let style = ProgressStyle::with_template(template).expect("a valid template");
        let bar = bar.with_style(style).with_message(label);
        if !bar.is_hidden() {
            bar.tick();
            bar.enable_steady_tick(REDRAW);
        }
        Self(bar)
    }
}

impl Drop for Phase {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// The runs of the user's command. It prints on the same terminal, so each gets a plain line that is never redrawn.
pub(crate) struct Rounds {
    total: usize,
    begun: usize,
    latest: Option<Instant>,
}

impl Rounds {
    pub fn of(total: usize) -> Self {
        Self { total, begun: 0, latest: None }
    }

    pub fn announce(&mut self, purpose: &str) {
        self.begun += 1;
        let took = |start: Instant| {
            format!(" (the last took {})", format_duration(start.elapsed().as_nanos() as u64))
        };
        let last = self.latest.replace(Instant::now()).map(took).unwrap_or_default();
        if stderr().is_terminal() {
            let _ = writeln!(stderr(), "pprof-jvm: run {} of {}: {purpose}{last}", self.begun, self.total);
        }
    }
}
