//! The value of `JAVA_TOOL_OPTIONS`, which every JVM reads however it was started.

use crate::agent_flags::AgentFlags;
use anyhow::{Context, Result, bail};
use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

pub(super) const VARIABLE: &str = "JAVA_TOOL_OPTIONS";
/// JDK 8 ignores a longer value without a word.
const JDK_8_LIMIT: usize = 1023;

/// The user's own value, followed by the agent. Lists that are too long go into files in `directory`.
pub(super) fn value(flags: &AgentFlags, files: &[String], directory: &Path) -> Result<OsString> {
    let agent = crate::agent_path::extract()?;
    let mut own = env::var_os(VARIABLE).unwrap_or_default();
    if !own.is_empty() {
        own.push(" ");
    }
    let with = |options: &str| -> Result<OsString> {
        let mut value = own.clone();
        value.push(quoted(&format!("-agentpath:{}={options}", agent.display()))?);
        Ok(value)
    };
    let inline = with(&flags.options(files)?.text)?;
    if inline.len() <= JDK_8_LIMIT {
        return Ok(inline);
    }
    let mut spilled = flags.inlined()?;
    for (key, list) in spilled.lists().into_iter().filter(|(_, list)| list.len() > 1) {
        let path = directory.join(key);
        fs::write(&path, list.join("\n")).with_context(|| format!("cannot write {}", path.display()))?;
        *list = vec![format!("@{}", path.display())];
    }
    with(&spilled.text(files))
}

/// The JVM cuts the value at white space, and knows both kinds of quotes but no escapes.
fn quoted(argument: &str) -> Result<String> {
    if !argument.contains(|c: char| c.is_whitespace() || c == '"' || c == '\'') {
        return Ok(argument.to_string());
    }
    match ['"', '\''].into_iter().find(|&quote| !argument.contains(quote)) {
        Some(quote) => Ok(format!("{quote}{argument}{quote}")),
        None => bail!("the agent's path has both kinds of quotes; set XDG_CACHE_HOME to a plainer one"),
    }
}
