//! Names the agent in the environment, where every JVM finds it however it was started.

use crate::agent_flags::AgentFlags;
use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs};

/// Every HotSpot JVM reads these. The second is used when the user's own options leave no room in the first.
const READ_BY_ALL: [&str; 2] = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"];
const READ_FROM_JDK_9: &str = "JDK_JAVA_OPTIONS";
/// Without a word, JDK 8 ignores a longer value, and the options after so many.
const JDK_8_BYTES: usize = 1023;
const JDK_8_OPTIONS: usize = 64;

/// A variable and its value: the user's own, then the agent. Lists that are too long go into files in `directory`.
pub(super) fn setting(
    flags: &AgentFlags,
    files: &[String],
    directory: &Path,
) -> Result<(&'static str, OsString)> {
    let agent = agent_argument()?;
    let inline = format!("{agent}={}", flags.options(files)?.text);
    if let Some(setting) = fitting(READ_BY_ALL[0], &inline) {
        return Ok(setting);
    }
    let short = format!("{agent}={}", spilled(flags, directory)?.text(files));
    if let Some(setting) = with_room_for(&short) {
        return Ok(setting);
    }
    // JDK 8 loses nothing of a variable that is empty, or too long already.
    let is_useless =
        |variable: &&str| env::var_os(variable).is_none_or(|own| own.is_empty() || own.len() > JDK_8_BYTES);
    let variable = READ_BY_ALL.into_iter().find(is_useless).unwrap_or(READ_FROM_JDK_9);
    say!(
        "the agent is named in {variable}, but JDK 8 will not load it: it reads only {JDK_8_BYTES} bytes of {}. \
         For JDK 8, shorten one of those, or the outputs' paths",
        READ_BY_ALL.join(" and ")
    );
    Ok((variable, appended(variable, &short)))
}

/// A variable and its value that give every JVM these arguments too, if JDK 8 will read it whole.
pub(crate) fn with_room_for(arguments: &str) -> Option<(&'static str, OsString)> {
    READ_BY_ALL.into_iter().find_map(|variable| fitting(variable, arguments))
}

/// What the user's environment adds to the arguments of every JVM.
pub(super) fn inherited() -> impl Iterator<Item = OsString> {
    READ_BY_ALL.into_iter().chain([READ_FROM_JDK_9]).filter_map(env::var_os)
}

fn appended(variable: &str, argument: &str) -> OsString {
    let mut value = env::var_os(variable).unwrap_or_default();
    if !value.is_empty() {
        value.push(" ");
    }
    value.push(argument);
    value
}

fn fitting(variable: &'static str, argument: &str) -> Option<(&'static str, OsString)> {
    let value = appended(variable, argument);
    let options = value.to_string_lossy().split_whitespace().count();
    (value.len() <= JDK_8_BYTES && options <= JDK_8_OPTIONS).then_some((variable, value))
}

fn spilled(flags: &AgentFlags, directory: &Path) -> Result<AgentFlags> {
    let mut spilled = flags.inlined()?;
    for (key, list) in spilled.lists().into_iter().filter(|(_, list)| list.len() > 1) {
        let path = directory.join(key);
        let readable = |()| fs::set_permissions(&path, Permissions::from_mode(0o644));
        fs::write(&path, list.join("\n"))
            .and_then(readable)
            .with_context(|| format!("cannot write {}", path.display()))?;
        *list = vec![format!("@{}", path.display())];
    }
    Ok(spilled)
}

fn agent_argument() -> Result<String> {
    let path = crate::embedded::cache::extract_for_command()?.display().to_string();
    let quoted = shlex::try_quote(&path)?;
    // The JVM reads quotes as a shell does, but knows no escapes.
    ensure!(
        !quoted.contains('\\'),
        "a JVM cannot be given the path {quoted}; set XDG_CACHE_HOME to a plainer one"
    );
    Ok(format!("-agentpath:{quoted}"))
}
