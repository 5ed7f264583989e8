//! Tests that cannot run on this machine say so, and fail in CI.

use std::env;
use std::io::{Write, stderr};
use std::path::PathBuf;

/// Says that the running test is skipped; the caller then returns. Panics instead when `CI=true`.
pub fn skip(reason: &str) {
    assert!(env::var("CI").as_deref() != Ok("true"), "CI may skip no test, but {reason}");
    let thread = std::thread::current();
    // The test harness captures `eprintln!`, but not a write to the stream.
    let _ = writeln!(stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
}

/// A program on the `PATH`. If there is none, the test is skipped.
pub fn tool(name: &str) -> Option<PathBuf> {
    let found = on_path(name);
    if found.is_none() {
        skip(&format!("`{name}` is not on the PATH"));
    }
    found
}

pub(crate) fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|directory| directory.join(name)).find(|path| path.is_file())
}
