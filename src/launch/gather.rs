//! One run of the command: the profile merged from those of its JVMs, and what the user is told of it.

use super::directories::Directories;
use super::whole::{self, Whole};
use super::{Destinations, Ending, class_archive};
use crate::agent_flags::AgentFlags;
use crate::output::{SUMMARY_ROWS, source_remark};
use crate::terminal::say;
use anyhow::{Result, bail, ensure};
use pprof_native::launch::{pattern_for, roster};
use pprof_options::{expand_file, mask_text};
use pprof_profile::{Profile, Timeline, load, save_as, summary};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// HotSpot prints that line for each variable that can carry an agent, before it loads one, and has no flag against it.
const VERSION_CHECK: &str = "the command failed after `java -version`, and started no program. If it reads the first \
    line of that, it found the JVM's \"Picked up\" line, which any agent in the environment causes. Give it the agent in \
    its own setting instead, such as JAVA_OPTS=-agentpath:$(pprof-jvm agent-path), or start it as usual and use \
    `pprof-jvm attach`";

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
    pub(super) directories: Directories,
    options: String,
    quiet: bool,
    refreshed: Vec<(PathBuf, SystemTime)>,
    title: Option<String>,
    fullest_file: PathBuf,
    merged_jvms: usize,
    has_own_code: bool,
    unmerged: Vec<String>,
}

impl Round {
    pub(super) fn new(flags: &AgentFlags, title: Option<String>) -> Result<Round> {
        Ok(Round {
            ending: Ending::SUCCESS,
            wall_time: Duration::ZERO,
            profile: None,
            fullest: None,
            gathers: true,
            left_processes: false,
            archive_flag: None,
            is_partial: false,
            directories: Directories::new()?,
            options: mask_text(&flags.options(&[])?.text),
            quiet: flags.quiet,
            refreshed: Vec::new(),
            title,
            fullest_file: PathBuf::new(),
            merged_jvms: 0,
            has_own_code: false,
            unmerged: Vec::new(),
        })
    }

    /// Brings the outputs up to date while the command runs. A failure is reported by the last write.
    pub(super) fn refresh(&mut self, outputs: &Destinations) {
        let files = self.directories.profiles();
        if files != self.refreshed {
            self.refreshed = files;
            if let Some(profile) = self.merge() {
                outputs.write(&profile, self.busiest(outputs).as_ref());
            }
        }
    }

    fn merge(&mut self) -> Option<Profile> {
        let files: Vec<_> = self.directories.profiles().into_iter().map(|(path, _)| path).collect();
        let Whole { profile, subjects, fullest, has_own_code, faults } =
            whole::add_up(&files, &|file| self.load(file), self.title.as_deref());
        let (file, timeline) = fullest.unzip();
        (self.fullest_file, self.fullest) = (file.unwrap_or_default(), timeline);
        (self.merged_jvms, self.has_own_code, self.unmerged) = (subjects, has_own_code, faults);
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
        self.directories.profiles().into_iter().filter_map(|(path, _)| self.load(&path).ok())
    }

    /// Writes the files that the JVMs wrote for themselves again, from their amended profiles.
    pub(crate) fn amend_own_files(&mut self, outputs: &Destinations, amend: impl Fn(&mut Profile)) {
        for (path, _) in self.directories.profiles().into_iter().filter(|_| !outputs.per_jvm().is_empty()) {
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
        // Some may be JVMs, or may yet start one.
        if self.left_processes {
            self.directories.keep();
        }
        if !self.gathers {
            return;
        }
        let directory = self.directories.description();
        let (jvms, files) = (roster(self.directories.roster()), self.directories.profiles());
        self.profile = self.merge();
        let mut gaps = Vec::new();
        for (name, jvm) in jvms {
            let pid = jvm.pid;
            if jvm.running {
                gaps.push(format!(
                    "JVM {pid} outlived the command. It will write its whole profile {directory} when it \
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
        ensure!(!self.stopped_at_version_check(), VERSION_CHECK);
        if let Some(profile) = self.profile.as_ref().filter(|_| !self.quiet) {
            let _ = write!(std::io::stderr(), "\n{}\n", summary(profile, SUMMARY_ROWS));
            for (path, saved) in &written {
                let source =
                    match (busiest.as_ref().filter(|_| outputs.needs_timeline(path)), self.merged_jvms) {
                        (_, 1) => String::new(),
                        (None, jvms) => format!(" from {jvms} JVMs"),
                        (Some(one), jvms) => format!(" from JVM {}, the busiest of {jvms}", one.run.pid),
                    };
                say!("wrote {}{source}{}", path.display(), source_remark(*saved));
            }
        }
        let faults: Vec<_> =
            self.unmerged.iter().cloned().chain(failures.iter().map(ToString::to_string)).collect();
        if !faults.is_empty() {
            self.directories.keep();
            let files = self.directories.profiles();
            let kept = BTreeSet::from_iter(files.iter().filter_map(|(file, _)| file.parent()?.to_str()));
            let (faults, directory) = (faults.join("; "), shlex::try_join(kept)?);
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
        Ok(written.into_iter().map(|(path, _)| path).collect())
    }

    fn stopped_at_version_check(&self) -> bool {
        let jvms = self.profile.as_ref().map_or(&[][..], |profile| &profile.jvms);
        let ran_no_program = !self.has_own_code && jvms.iter().all(|jvm| jvm.tool == whole::VERSION_ONLY);
        matches!(self.ending, Ending::Code(1..)) && !jvms.is_empty() && ran_no_program
    }

    fn explain_absence(&self) -> Result<()> {
        let jvms = roster(self.directories.roster());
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
