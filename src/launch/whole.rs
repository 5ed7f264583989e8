//! Makes one profile of a command's JVMs. The program is its subject; the helpers' work is kept beside it.

use super::notes::Notes;
use pprof_frameworks::launchers::tool;
use pprof_profile::{Analysis, Jvm, Measure, Merger, Profile, Timeline};
use std::path::{Path, PathBuf};

/// The tool that a JVM without a program is.
pub(super) const VERSION_ONLY: &str = "java -version";

#[derive(Default)]
pub(super) struct Whole {
    /// `None` if no JVM's profile could be read.
    pub profile: Option<Profile>,
    /// How many JVMs its figures are of.
    pub subjects: usize,
    /// Of those, the one whose timeline is shown, and that timeline without its tracks.
    pub fullest: Option<(PathBuf, Timeline)>,
    pub has_own_code: bool,
    pub faults: Vec<String>,
}

/// `title` stands in for the JVMs' commands, and is `None` if the user's command is `java` itself.
pub(super) fn add_up(
    files: &[PathBuf],
    load: &dyn Fn(&Path) -> Result<Profile, String>,
    title: Option<&str>,
) -> Whole {
    let mut sum = Sum::of(files, load, true);
    let calls = |of_helpers| sum.jvms.iter().filter(|it| it.helper == of_helpers).any(|it| it.calls > 0);
    // A filter may have chosen the tools' code.
    let is_about_tools = sum.whole.subjects == 0 || calls(true) && !calls(false) && !sum.whole.has_own_code;
    if is_about_tools {
        sum = Sum::of(files, load, false);
    }
    sum.finish(title, is_about_tools)
}

#[derive(Default)]
struct Sum {
    whole: Whole,
    program: Merger,
    helpers: Merger,
    jvms: Vec<Jvm>,
    notes: Notes,
    /// Whether the JVM of the fullest timeline ran the user's code, and how full that is.
    best: Option<(bool, u32, u64)>,
}

impl Sum {
    fn of(
        files: &[PathBuf],
        load: &dyn Fn(&Path) -> Result<Profile, String>,
        sets_helpers_aside: bool,
    ) -> Self {
        let mut sum = Self::default();
        for file in files {
            if let Err(fault) = load(file).and_then(|profile| sum.add(profile, file, sets_helpers_aside)) {
                sum.whole.faults.push(fault);
            }
        }
        sum
    }

    fn add(&mut self, mut profile: Profile, file: &Path, sets_helpers_aside: bool) -> Result<(), String> {
        let figures = Analysis::of(&profile);
        let is_own = profile.methods.iter().any(|method| figures.own_code().contains(method));
        let (command, calls) = (profile.run.command.clone(), figures.whole.own(Measure::Calls).weight());
        let tool = tool(&command).or((command.is_empty() && calls == 0).then_some(VERSION_ONLY));
        let helper = sets_helpers_aside && tool.is_some() && !is_own;
        let (pid, running_ns, tool) =
            (profile.run.pid, figures.running_ns(), tool.unwrap_or_default().into());
        let timeline = profile.timeline.as_ref().map(|it| Timeline { tracks: Vec::new(), ..*it });
        let notes = if helper { profile.notes.clone() } else { std::mem::take(&mut profile.notes) };
        let merger = if helper { &mut self.helpers } else { &mut self.program };
        merger.add(profile).map_err(|error| format!("cannot merge {}: {error}", file.display()))?;

        self.jvms.push(Jvm { command, pid, helper, tool, calls, running_ns });
        self.notes.add(notes, pid, helper);
        self.whole.has_own_code |= is_own;
        self.whole.subjects += usize::from(!helper);
        let rank = timeline.as_ref().filter(|_| !helper).map(|it| (is_own, it.thinned, it.slots_used));
        if rank > self.best {
            (self.best, self.whole.fullest) = (rank, timeline.map(|timeline| (file.into(), timeline)));
        }
        Ok(())
    }

    fn finish(mut self, title: Option<&str>, is_about_tools: bool) -> Whole {
        if self.whole.subjects == 0 {
            return self.whole;
        }
        let mut profile = self.program.finish();
        profile.notes.extend(self.notes.of_the_whole());
        if is_about_tools && title.is_some() && self.jvms.iter().any(|it| it.calls > 0) {
            profile
                .notes
                .push("None of your own code was recorded, so this is the build tools' work.".into());
        }
        profile.helpers = self.jvms.iter().any(|it| it.helper).then(|| Box::new(self.helpers.finish()));
        if let Some(title) = title {
            profile.run.command = title.into();
        }
        if title.is_some() || self.jvms.len() > 1 {
            self.jvms.sort_by_key(|it| it.helper);
            profile.jvms = self.jvms;
        }
        Whole { profile: Some(profile), ..self.whole }
    }
}
