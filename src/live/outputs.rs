//! The files that `attach` and `dump` write. The command writes them, so they need not be within the JVM's reach.

use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};
use pprof_options::expand_file;
use pprof_profile::Profile;
use std::io::Write;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

const DEFAULT_FILE: &str = "pprof-%p.txt";
const SUMMARY_ROWS: usize = 10;

#[derive(clap::Args)]
pub(super) struct OutputFlags {
    /// Where to write; the extension picks the format. Repeat it for several [default: pprof-PID.txt]
    #[arg(long, short, alias = "file", value_name = "FILE")]
    pub output: Vec<String>,
    /// Show the result: an .html file in the browser, a .pftrace file in the Perfetto UI
    #[arg(long)]
    open: bool,
}

pub(super) struct Outputs {
    paths: Vec<PathBuf>,
    open: bool,
}

impl Outputs {
    /// Fails now if a file could not be written later.
    pub fn new(OutputFlags { output: patterns, open }: &OutputFlags, pid: u32) -> Result<Self> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        let default = [DEFAULT_FILE.to_owned()];
        let patterns = if patterns.is_empty() { &default[..] } else { patterns };
        let paths: Vec<_> = patterns.iter().map(|pattern| expand_file(pattern, pid, now)).collect();
        paths.iter().try_for_each(|path| pprof_profile::check_writable(path))?;
        let can_open = crate::open::choose(&paths).is_some();
        ensure!(can_open || !open, "--open needs an .html or .pftrace output; add -o profile.html");
        Ok(Self { paths, open: *open })
    }

    /// Writes every file that can be written, and returns the first failure.
    pub fn save(&self, profile: &Profile) -> Result<()> {
        let outcomes: Vec<_> = self.paths.iter().map(|path| pprof_profile::save(profile, path)).collect();
        Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
    }

    pub fn deliver(&self, profile: &Profile, quiet: bool) -> Result<()> {
        if let Err(error) = self.save(profile) {
            let spare = rescue(profile).with_context(|| format!("{error}, and no copy could be kept"))?;
            bail!("{error}; the profile is in {} instead", spare.display());
        }
        if !quiet {
            let _ = std::io::stdout().write_all(pprof_profile::summary(profile, SUMMARY_ROWS).as_bytes());
            self.paths.iter().for_each(|path| eprintln!("Wrote {}", path.display()));
        }
        crate::open::choose(&self.paths).filter(|_| self.open).map_or(Ok(()), crate::open::open)
    }
}

fn rescue(profile: &Profile) -> Result<PathBuf> {
    let (_, path) = tempfile::Builder::new().prefix("pprof-").suffix(".json").tempfile()?.keep()?;
    pprof_profile::save(profile, &path)?;
    Ok(path)
}
