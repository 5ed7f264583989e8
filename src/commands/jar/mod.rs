//! `pprof-jvm jar`: writes `pprof-jvm.jar`, or installs it for Maven and Gradle.

mod repository;

use crate::embedded::jar::{ARTIFACT, GROUP, VERSION, pack, pom};
use crate::terminal::shown;
use anyhow::{Context, Result};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const SOURCES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sources.jar"));
const JAVADOC: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/javadoc.jar"));

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write the jar
    #[arg(short, long, value_name = "FILE", default_value = "pprof-jvm.jar")]
    output: PathBuf,
    /// Put it in a Maven repository, with its POM, sources and Javadoc [default: your local repository]
    #[arg(long, value_name = "DIRECTORY", conflicts_with = "output")]
    install: Option<Option<PathBuf>>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let jar = match args.install {
        Some(chosen) => install(&chosen.map_or_else(repository::local, Ok)?)?,
        None => save(args.output, &pack()?)?,
    };
    writeln!(std::io::stdout(), "{}", jar.display())?;
    Ok(ExitCode::SUCCESS)
}

/// Returns the jar's path.
fn install(repository: &Path) -> Result<PathBuf> {
    let directory = repository.join(GROUP).join(ARTIFACT).join(VERSION);
    fs::create_dir_all(&directory).with_context(|| format!("cannot create {}", shown(&directory)))?;
    let file = |ending: &str| directory.join(format!("{ARTIFACT}-{VERSION}{ending}"));
    let jar = save(file(".jar"), &pack()?)?;
    save(file("-sources.jar"), SOURCES)?;
    save(file("-javadoc.jar"), JAVADOC)?;
    save(file(".pom"), pom().as_bytes())?;
    anstream::eprintln!("pprof-jvm: installed {GROUP}:{ARTIFACT}:{VERSION}");
    Ok(jar)
}

fn save(path: PathBuf, bytes: &[u8]) -> Result<PathBuf> {
    pprof_profile::save_with(&path, |out| out.write_all(bytes))?;
    Ok(path)
}
