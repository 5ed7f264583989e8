//! `pprof-jvm completions`: prints a shell's completion script, made from the definitions of the arguments.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub(crate) fn run(Args { shell }: Args, commands: Command) -> Result<ExitCode> {
    let mut commands = commands.mut_subcommands(|command| command.mut_args(with_hints));
    let (name, mut script) = (commands.get_name().to_owned(), Vec::new());
    // For bash, the generator spells a hyphen in the program's name in two ways, and then completes no flag.
    let stand_in = if shell == Shell::Bash { name.replace('-', "_") } else { name.clone() };
    clap_complete::generate(shell, &mut commands, &stand_in, &mut script);
    let script = String::from_utf8(script)?.replace(&format!(" {stand_in}\n"), &format!(" {name}\n"));
    crate::terminal::print(|out| out.write_all(script.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}

/// The agent judges many values, so clap knows them only as text. Their names tell what to offer.
fn with_hints(arg: Arg) -> Arg {
    let name = arg.get_value_names().and_then(<[_]>::first).map(ToString::to_string).unwrap_or_default();
    let offering = |arg: Arg, words: Vec<String>| arg.value_parser(PossibleValuesParser::new(words));
    match &*name {
        _ if !arg.get_action().takes_values() || !arg.get_possible_values().is_empty() => arg,
        "COMMAND" => arg.value_hint(ValueHint::CommandWithArguments),
        "MODE" => offering(arg, pprof_options::Mode::ALL.map(|mode| mode.name().into()).into()),
        "FILE" => arg.value_hint(ValueHint::FilePath),
        "DIRECTORY" => arg.value_hint(ValueHint::DirPath),
        // A word in capitals stands for something of the user's.
        _ if name.contains('|') && name.contains(char::is_lowercase) => {
            offering(arg, name.split('|').filter(|it| *it == it.to_lowercase()).map(Into::into).collect())
        }
        _ if arg.get_value_hint() == ValueHint::Unknown => arg.value_hint(ValueHint::Other),
        _ => arg,
    }
}
