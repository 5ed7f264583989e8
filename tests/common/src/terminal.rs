//! Runs a command on a real pseudo-terminal.

use crate::tool;
use std::process::Command;

/// The same command with a terminal of 100 columns for its three streams, whose output arrives on stdout.
/// Without `script`, the test is skipped.
pub fn on_terminal(command: &Command) -> Option<Command> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = shlex::try_join(words.map(|word| word.to_str().unwrap())).unwrap();
    let mut script = Command::new(tool("script")?);
    script.args(["-qec", &format!("stty cols 100 rows 30; exec {line}"), "/dev/null"]);
    crate::process::copy_surroundings(command, &mut script);
    script.env("SHELL", "/bin/sh").env("TERM", "xterm");
    Some(script)
}
