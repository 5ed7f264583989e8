//! `pprof-jvm manual`: writes a manual page for each command, made from the definitions of the arguments.

use crate::terminal::shown;
use anyhow::{Context, Result};
use clap::Command;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write them, such as ~/.local/share/man/man1
    directory: PathBuf,
}

pub(crate) fn run(Args { directory }: Args, commands: Command) -> Result<ExitCode> {
    let source = format!("{} {}", commands.get_name(), commands.get_version().unwrap_or_default());
    let mut commands = commands.disable_help_subcommand(true);
    commands.build();
    fs::create_dir_all(&directory).with_context(|| format!("cannot create {}", shown(&directory)))?;
    for command in commands.get_subcommands().chain([&commands]) {
        let page = clap_mangen::Man::new(command.clone()).source(&source);
        pprof_profile::save_with(&directory.join(page.get_filename()), |out| page.render(out))?;
    }
    Ok(ExitCode::SUCCESS)
}
