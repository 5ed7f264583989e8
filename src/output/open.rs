//! Shows an output in the user's browser.

use super::perfetto;
use crate::terminal::shown;
use anyhow::{Context, Result, bail};
use pprof_profile::Format;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

const SYSTEM_OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// An opener fails at once, while a browser may run for hours.
const TIME_TO_FAIL: Duration = Duration::from_secs(1);

/// The first of the files that [`open`] can show.
pub fn choose(files: &[PathBuf]) -> Option<&Path> {
    let can_show = |file: &&Path| matches!(Format::from_path(file), Ok(Format::Html | Format::Perfetto));
    files.iter().map(PathBuf::as_path).find(can_show)
}

/// Opens a page, or hands a .pftrace to the Perfetto UI and waits until that has fetched it.
pub fn open(file: &Path) -> Result<()> {
    let content = fs::File::open(file).with_context(|| format!("cannot open {}", shown(file)))?;
    if Format::from_path(file)? == Format::Perfetto {
        return perfetto::serve(file, &content, browse);
    }
    browse(std::path::absolute(file)?.as_os_str()).with_context(|| format!("cannot show {}", shown(file)))
}

/// A name for a page that the user did not name. It stays, as the browser reads it after we have gone.
pub fn temporary_page() -> Result<PathBuf> {
    let file = tempfile::Builder::new().prefix("pprof-").suffix(".html").tempfile();
    Ok(file.context("cannot create a temporary page; name one with -o")?.keep()?.1)
}

/// `BROWSER` lists commands like a `PATH`. Each may have arguments, with `%s` for the address.
fn browse(address: &OsStr) -> Result<()> {
    let listed = env::var("BROWSER").ok().filter(|it| !it.trim().is_empty());
    let mut causes = Vec::new();
    for line in listed.as_deref().unwrap_or(SYSTEM_OPENER).split(':') {
        match launch(line, address) {
            Ok(()) => return Ok(()),
            Err(cause) => causes.push(format!("{line}: {cause}")),
        }
    }
    bail!("no browser started ({}); BROWSER can name one", causes.join("; "))
}

fn launch(line: &str, address: &OsStr) -> Result<()> {
    let words: Vec<&str> =
        if Path::new(line).is_file() { vec![line] } else { line.split_whitespace().collect() };
    let (program, arguments) = words.split_first().context("no command")?;
    let mut command = Command::new(program);
    command.args(arguments.iter().map(|it| it.replace("%s", &address.to_string_lossy())));
    if !arguments.iter().any(|it| it.contains("%s")) {
        command.arg(address);
    }
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let start = Instant::now();
    while start.elapsed() < TIME_TO_FAIL {
        match child.try_wait()? {
            Some(status) if status.success() => break,
            Some(status) => bail!("{status}"),
            None => thread::sleep(Duration::from_millis(10)),
        }
    }
    Ok(())
}
