//! Runs a command with the agent in every JVM that it starts, and gathers their profiles.

mod class_archive;
mod destinations;
mod directories;
mod ending;
mod gather;
mod job;
mod notes;
mod process;
mod tool_options;
mod whole;
mod witness;

pub(crate) use destinations::Destinations;
pub(crate) use ending::Ending;
pub(crate) use gather::Round;
pub(crate) use tool_options::with_room_for;
pub(crate) use witness::testify;

use crate::agent_flags::AgentFlags;
use crate::terminal::say;
use anyhow::Result;
use pprof_native::launch::ROSTER_VARIABLE;
use pprof_options::mask_arguments;
use process::Supervisor;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

/// Runs the command, and delivers its profile.
pub(crate) fn once(command: Vec<OsString>, flags: &AgentFlags, outputs: &Destinations) -> Result<ExitCode> {
    let mut launcher = Launcher::new(command)?;
    let round = launcher.round(flags, Some(outputs))?;
    let ending = round.ending;
    Ok(launcher.conclude(round, outputs, ending))
}

pub(crate) struct Launcher {
    command: Vec<OsString>,
    supervisor: Supervisor,
    /// Where stdin stood at first, if it is a file: each round then reads the same input.
    input_position: Option<u64>,
}

impl Launcher {
    /// `command` is not empty.
    pub(crate) fn new(command: Vec<OsString>) -> Result<Launcher> {
        let supervisor = Supervisor::new();
        Ok(Launcher { command, supervisor, input_position: rustix::fs::tell(std::io::stdin()).ok() })
    }

    /// Runs the command once. With `outputs`, this is the round that fills them: each JVM writes those with
    /// `%p` itself, and the others follow the JVMs' periodic profiles.
    pub(crate) fn round(&mut self, flags: &AgentFlags, outputs: Option<&Destinations>) -> Result<Round> {
        let mut round = Round::new(flags, self.title())?;
        let mut files = outputs.map_or(Vec::new(), |outputs| outputs.per_jvm().to_vec());
        round.gathers = outputs.is_none_or(Destinations::gathers);
        files.extend(round.gathers.then(|| round.directories.file_pattern()));
        let no_source = outputs.is_some_and(|outputs| outputs.merged.view.no_source);
        let agent_flags = AgentFlags { quiet: flags.quiet || round.gathers, no_source, ..flags.clone() };

        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).env(ROSTER_VARIABLE, round.directories.roster());
        command.envs([tool_options::setting(&agent_flags, &files, round.directories.for_lists())?]);
        if let Some(position) = self.input_position {
            let _ = rustix::fs::seek(std::io::stdin(), rustix::fs::SeekFrom::Start(position));
        }

        let options = flags.options(&[])?;
        let period = options.every.or(options.duration).filter(|_| round.gathers);
        let poll = period.map(|it| (it / 10).clamp(Duration::from_millis(10), Duration::from_secs(1)));
        let started = Instant::now();
        round.ending = self.supervisor.run(&mut command, poll, || {
            if let Some(outputs) = outputs {
                round.refresh(outputs);
            }
        });
        round.wall_time = started.elapsed();
        round.left_processes = self.supervisor.wait_for_orphans();
        round.archive_flag =
            class_archive::flag_in(&self.command).filter(|_| round.ending != Ending::SUCCESS);
        round.finish();
        Ok(round)
    }

    /// The command as the user would type it, without its secrets. `None` for `java`, whose JVM knows its program better.
    fn title(&self) -> Option<String> {
        let words: Vec<_> = self.command.iter().map(|word| word.to_string_lossy()).collect();
        // Only to keep a word together: the title is read, not run.
        let quoted = |word: String| match word.is_empty() || word.contains(char::is_whitespace) {
            true => shlex::try_quote(&word).unwrap_or_default().into_owned(),
            false => word,
        };
        let title = mask_arguments(&words).into_iter().map(quoted).collect::<Vec<_>>().join(" ");
        (!Path::new(&self.command[0]).ends_with("java")).then_some(title)
    }

    /// The signal that asked us to stop, if one has.
    pub(crate) fn interruption(&mut self) -> Option<Ending> {
        self.supervisor.interruption().map(Ending::Signal)
    }

    /// Writes the round's profile, and ends as `ending` says.
    pub(crate) fn conclude(self, round: Round, outputs: &Destinations, ending: Ending) -> ExitCode {
        let delivered = round.deliver(outputs);
        // From here on Ctrl-C ends us, as it must while a viewer is awaited.
        drop(self);
        let outcome = delivered.and_then(|written| outputs.merged.open(&written));
        match outcome {
            Ok(()) => ending.pass_on(),
            Err(error) => {
                say!("{error:#}");
                if ending == Ending::SUCCESS { Ending::Code(1) } else { ending }.pass_on()
            }
        }
    }
}
