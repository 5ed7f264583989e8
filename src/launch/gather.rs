//! One run of the command: the private directory where its JVMs write, and the profile merged from it.

use super::whole::{self, Whole};
use super::{Destinations, Ending, class_archive};
use crate::agent_flags::AgentFlags;
use crate::output::{SUMMARY_ROWS, source_remark};
use crate::terminal::say;
use anyhow::{Context, Result, bail, ensure};
use pprof_native::launch::{pattern_for, roster};
use pprof_options::expand_file;
use pprof_profile::{Profile, Timeline, load, save_as, summary};
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

pub(crate) struct Round {
    pub ending: Ending,
    pub wall_time: Duration,
    pub profile: Option<Profile>,
    /// Without its tracks: the timeline of the program's JVM that came nearest to filling its buffer.
    pub fullest: Option<Timeline>,
    /// False when the JVMs write the outputs themselves.
    pub(super) gathers: bool,
    pub(super) left_processes: bool,
    /// What the command holds that asks for a class archive, if it failed.
    pub(super) archive_flag: Option<&'static str>,
    /// Whether some JVM's calls are missing from the profile.
    pub is_partial: bool,
    directory: TempDir,
    options: String,
    quiet: bool,
    refreshed: Vec<(PathBuf, SystemTime)>,
    title: Option<String>,
    fullest_file: PathBuf,
    merged_jvms: usize,
    unmerged: Vec<String>,
}

impl Round {
    pub(super) fn new(flags: &AgentFlags, title: Option<String>) -> Result<Round> {
        let directory = tempfile::Builder::new()
            .prefix("pprof-run-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot make a temporary directory; set TMPDIR to one that can be written")?;
        ensure!(
            directory.path().to_str().is_some(),
            "the temporary directory's name is not UTF-8; change TMPDIR"
        );
        Ok(Round {
            ending: Ending::SUCCESS,
            wall_time: Duration::ZERO,
            profile: None,
            fullest: None,
            gathers: true,
            left_processes: false,
            archive_flag: None,
            is_partial: false,
            directory,
            options: flags.options(&[])?.text,
            quiet: flags.quiet,
            refreshed: Vec::new(),
            title,
            fullest_file: PathBuf::new(),
            merged_jvms: 0,
            unmerged: Vec::new(),
        })
    }

    pub(super) fn directory(&self) -> &Path {
        self.directory.path()
    }

    pub(super) fn file_pattern(&self) -> String {
        format!("{}/%p-%t.json", self.directory().to_string_lossy().replace('%', "%%"))
    }

    /// The JVMs' profiles and when they were written, oldest first.
    fn files(&self) -> Vec<(PathBuf, SystemTime)> {
        let entries = fs::read_dir(self.directory()).into_iter().flatten().flatten();
        let profiles = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "json"));
        let mut files: Vec<_> = profiles
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.modified().ok()?)))
            .collect();
        files.sort_by_key(|(path, written)| (*written, path.clone()));
        files
    }

    /// Brings the outputs up to date while the command runs. A failure is reported by the last write.
    pub(super) fn refresh(&mut self, outputs: &Destinations) {
        let files = self.files();
        if files != self.refreshed {
            self.refreshed = files;
            if let Some(profile) = self.merge() {
                outputs.write(&profile, self.busiest(outputs).as_ref());
            }
        }
    }

    fn merge(&mut self) -> Option<Profile> {
        let files: Vec<_> = self.files().into_iter().map(|(path, _)| path).collect();
        let Whole { profile, subjects, fullest, faults } =
            whole::add_up(&files, &|file| self.load(file), self.title.as_deref());
        let (file, timeline) = fullest.unzip();
        (self.fullest_file, self.fullest) = (file.unwrap_or_default(), timeline);
        (self.merged_jvms, self.unmerged) = (subjects, faults);
        profile
    }

    /// With the user's options in place of ours, which name a temporary file.
    fn load(&self, path: &Path) -> Result<Profile, String> {
        let mut profile = load(path).map_err(|error| error.to_string())?;
        profile.run.options.clone_from(&self.options);
        Ok(profile)
    }

    /// Each JVM's own profile, the first to end first.
    pub(crate) fn each_jvm(&self) -> impl Iterator<Item = Profile> {
        self.files().into_iter().filter_map(|(path, _)| self.load(&path).ok())
    }

    /// Writes the files that the JVMs wrote for themselves again, from their amended profiles.
    pub(crate) fn amend_own_files(&mut self, outputs: &Destinations, amend: impl Fn(&mut Profile)) {
        for (path, _) in self.files().into_iter().filter(|_| !outputs.per_jvm().is_empty()) {
            let Ok(mut profile) = self.load(&path) else { continue };
            amend(&mut profile);
            for pattern in outputs.per_jvm() {
                let pattern = pattern_for(writer_of(&path), pattern);
                let file = expand_file(&pattern, profile.run.pid, profile.run.started_unix_ms);
                self.unmerged.extend(
                    save_as(&profile, &file, &outputs.merged.view).err().map(|error| error.to_string()),
                );
            }
        }
    }

    /// Of several JVMs, the one whose timeline is shown.
    fn busiest(&self, outputs: &Destinations) -> Option<Profile> {
        (self.merged_jvms > 1 && outputs.has_timelines()).then(|| self.load(&self.fullest_file).ok())?
    }

    /// Called once the command has ended.
    pub(super) fn finish(&mut self) {
        // A JVM that is yet to start would refuse to, if its output's directory were gone.
        self.directory.disable_cleanup(self.left_processes);
        if !self.gathers {
            return;
        }
        let directory = self.directory().display().to_string();
        let (jvms, files) = (roster(self.directory()), self.files());
        self.profile = self.merge();
        let mut gaps = Vec::new();
        for (name, jvm) in jvms {
            let pid = jvm.pid;
            if jvm.running {
                gaps.push(format!(
                    "JVM {pid} outlived the command. It will write its whole profile in {directory} when it \
                     ends; `pprof-jvm dump {pid} -o FILE` takes one now."
                ));
            } else if !files.iter().any(|(path, _)| writer_of(path) == name) {
                gaps.push(format!(
                    "JVM {pid} wrote no profile: it was killed, crashed or failed to start. With --every 10s, \
                     a killed JVM loses only its last seconds."
                ));
            }
        }
        self.is_partial = !gaps.is_empty() || !self.unmerged.is_empty();
        // Otherwise the summary shows them.
        if self.quiet || self.profile.is_none() {
            gaps.iter().for_each(|gap| say!("{gap}"));
        }
        if let Some(profile) = &mut self.profile {
            profile.notes.extend(gaps.into_iter().chain(self.unmerged.clone()));
        }
    }

    /// Writes the outputs and tells the user. Returns the files written.
    pub(super) fn deliver(mut self, outputs: &Destinations) -> Result<Vec<PathBuf>> {
        let busiest = self.busiest(outputs);
        let (written, failures) =
            self.profile.as_ref().map(|profile| outputs.write(profile, busiest.as_ref())).unwrap_or_default();
        if let Some(profile) = self.profile.as_ref().filter(|_| !self.quiet) {
            let _ = write!(std::io::stderr(), "\n{}\n", summary(profile, SUMMARY_ROWS));
            for path in &written {
                let source =
                    match (busiest.as_ref().filter(|_| outputs.needs_timeline(path)), self.merged_jvms) {
                        (_, 1) => String::new(),
                        (None, jvms) => format!(" from {jvms} JVMs"),
                        (Some(one), jvms) => format!(" from JVM {}, the busiest of {jvms}", one.run.pid),
                    };
                say!(
                    "wrote {}{source}{}",
                    path.display(),
                    source_remark(profile, path, &outputs.merged.view)
                );
            }
        }
        let faults: Vec<_> =
            self.unmerged.iter().cloned().chain(failures.iter().map(ToString::to_string)).collect();
        if !faults.is_empty() {
            self.directory.disable_cleanup(true);
            let (faults, directory) = (faults.join("; "), self.directory());
            let directory = directory.to_string_lossy();
            let directory = shlex::try_quote(&directory)?;
            bail!(
                "{faults}\nEach JVM's profile is kept. Try again with: pprof-jvm report {directory} -o FILE"
            );
        }
        if let Some(flag) = self.archive_flag {
            bail!(class_archive::explanation(flag));
        }
        if self.profile.is_none() && !matches!(self.ending, Ending::NeverStarted(_)) {
            self.explain_absence()?;
        }
        Ok(written)
    }

    fn explain_absence(&self) -> Result<()> {
        let jvms = roster(self.directory());
        // This is how a JVM ends that is asked for a class archive, perhaps by a script that we cannot read.
        let refused = match self.ending {
            Ending::Code(1) => {
                format!(".\nIf it failed with \"CDS dumping\": {}", class_archive::explanation("a flag"))
            }
            _ => String::new(),
        };
        ensure!(
            !jvms.is_empty(),
            "the command started no JVM that loaded the agent, so there is no profile. If it hands its work to a \
             daemon, turn that off (gradle --no-daemon) or use `pprof-jvm attach`; if it runs Java through sudo, \
             ssh or a container, run pprof-jvm on that side{refused}"
        );
        ensure!(!self.gathers || jvms.iter().any(|(_, jvm)| jvm.running), "there is no profile");
        Ok(())
    }
}

/// The name under which the JVM that wrote this file signed in.
fn writer_of(file: &Path) -> &str {
    file.file_name().and_then(|name| name.to_str()?.split('-').next()).unwrap_or_default()
}
