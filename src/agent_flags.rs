//! The agent's options as flags, for every command that loads the agent.

use anyhow::Result;
use pprof_options::{Mode, Options, Pattern, escape};

/// The options crate judges the values, so a flag and its option accept the same ones.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "What to profile")]
pub(crate) struct AgentFlags {
    /// Probe only these packages, classes or methods; * is a wildcard, and @FILE has one a line
    #[arg(long, value_name = "PATTERN")]
    pub include: Vec<String>,
    /// Put no probes in these
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
    /// Which code is yours, for the findings and the "my code" view [default: found by where classes came from]
    #[arg(long, value_name = "PATTERN")]
    pub mine: Vec<String>,
    /// Whether the JDK's own packages are excluded [default: on]
    #[arg(long, value_name = "on|off")]
    pub defaults: Option<String>,
    /// Whose classes to probe [default: app]
    #[arg(long, value_name = "app|system|all")]
    pub loaders: Option<String>,
    /// Record only what runs under these methods
    #[arg(long, value_name = "METHOD")]
    pub root: Vec<String>,
    /// Split the profile by test, by request handler, or by the methods named
    #[arg(long, value_name = "tests|endpoints|METHOD")]
    pub scope: Vec<String>,
    /// Record only the threads with these names, such as 'worker-*'
    #[arg(long, value_name = "GLOB")]
    pub threads: Vec<String>,
    /// Wait this long before recording, such as 10s
    #[arg(long, value_name = "TIME")]
    pub delay: Option<String>,
    /// Record for this long
    #[arg(long, value_name = "TIME")]
    pub duration: Option<String>,
    /// With manual, record nothing until asked to [default: auto]
    #[arg(long, value_name = "auto|manual")]
    pub start: Option<String>,

    /// sample, count, time, lines, graph or exact [default: time, or lines for an .lcov output]
    #[arg(long, help_heading = HOW)]
    pub mode: Option<String>,
    /// Time between samples [default: 1ms]
    #[arg(long, value_name = "TIME", help_heading = HOW)]
    pub interval: Option<String>,
    /// Mean distance between sampled allocations, such as 512k [default: 30k, growing in a long run]
    #[arg(long, value_name = "SIZE|off", help_heading = HOW)]
    pub alloc: Option<String>,
    /// Also keep track of which sampled objects survive, to find leaks
    #[arg(long, help_heading = HOW)]
    pub live: bool,
    /// Rewrite the output this often while the program runs
    #[arg(long, value_name = "TIME", help_heading = HOW)]
    pub every: Option<String>,
    /// Who gets the time of excluded code [default: package]
    #[arg(long, value_name = "package|caller", help_heading = HOW)]
    pub excluded: Option<String>,
    /// With all, show JDK, excluded and native methods and GC pauses too [default: probed]
    #[arg(long, value_name = "probed|all", help_heading = HOW)]
    pub frames: Option<String>,
    /// Take probes out of cheap, much-called methods until the overhead is this, such as 10%
    #[arg(long, value_name = "PERCENT", help_heading = HOW)]
    pub budget: Option<String>,
    /// Size of the timeline's sample buffer [default: 1000000]
    #[arg(long, value_name = "COUNT", help_heading = HOW)]
    pub slots: Option<String>,
    /// Make these methods return at once. This changes what the program does
    #[arg(long, value_name = "METHOD", help_heading = HOW)]
    pub knockout: Vec<String>,
    /// What knocked-out methods return
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, help_heading = HOW)]
    pub returns: Option<String>,
    /// How probes find their counters; portable relies on no JVM internals [default: fast]
    #[arg(long, value_name = "fast|checked|portable", help_heading = HOW)]
    pub probe: Option<String>,
    /// Whether to raise the JIT's size limits by what probes add [default: adjust]
    #[arg(long, value_name = "adjust|keep", help_heading = HOW)]
    pub inlining: Option<String>,
    /// Say nothing unless something is wrong
    #[arg(long, short, help_heading = HOW)]
    pub quiet: bool,
    /// What `--no-source` says, for the pages that a JVM writes itself.
    #[arg(skip)]
    pub no_source: bool,
    #[arg(skip)]
    pub periods: PeriodFlags,
}

/// For the commands that can go on for long.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct PeriodFlags {
    /// Write new files for each period of this length, such as 1m; %t in their names is its start
    #[arg(long = "loop", value_name = "TIME")]
    pub period: Option<String>,
    /// Keep the files of only the last so many periods
    #[arg(long, value_name = "COUNT")]
    pub keep: Option<String>,
}

const HOW: &str = "How to profile";

impl AgentFlags {
    /// The checked options, with these `file=` patterns. Their `text` is ready for any JVM: it names no
    /// `@file`, and needs no quoting.
    pub(crate) fn options(&self, files: &[String]) -> Result<Options> {
        Ok(Options::parse(&self.inlined()?.text(files))?)
    }

    /// The same flags, checked, with the mode that these outputs select: the agent itself may be asked for
    /// other files.
    pub(crate) fn settled(&self, outputs: &[String]) -> Result<AgentFlags> {
        let mut flags = self.inlined()?;
        let mode = flags.options(outputs)?.mode;
        if mode != Mode::default() {
            flags.mode = Some(mode.name().into());
        }
        Ok(flags)
    }

    /// The same flags with each `@file` read, and one value in each element of a list.
    pub(crate) fn inlined(&self) -> Result<AgentFlags> {
        let read = Options::parse(&self.text(&[]))?;
        let texts = |patterns: &[Pattern]| patterns.iter().map(ToString::to_string).collect();
        Ok(AgentFlags {
            include: texts(read.filter.includes()),
            exclude: texts(read.filter.excludes()),
            mine: texts(&read.mine),
            root: texts(&read.roots),
            scope: read.scopes.texts(),
            knockout: texts(&read.knockouts),
            threads: read.threads,
            ..self.clone()
        })
    }

    pub(crate) fn lists(&mut self) -> [(&'static str, &mut Vec<String>); 7] {
        [
            ("include", &mut self.include),
            ("exclude", &mut self.exclude),
            ("mine", &mut self.mine),
            ("root", &mut self.root),
            ("scope", &mut self.scope),
            ("knockout", &mut self.knockout),
            ("threads", &mut self.threads),
        ]
    }

    /// The option text, unchecked.
    pub(crate) fn text(&self, files: &[String]) -> String {
        let single = [
            ("mode", &self.mode),
            ("defaults", &self.defaults),
            ("loaders", &self.loaders),
            ("delay", &self.delay),
            ("duration", &self.duration),
            ("start", &self.start),
            ("interval", &self.interval),
            ("alloc", &self.alloc),
            ("every", &self.every),
            ("loop", &self.periods.period),
            ("keep", &self.periods.keep),
            ("excluded", &self.excluded),
            ("frames", &self.frames),
            ("budget", &self.budget),
            ("slots", &self.slots),
            ("returns", &self.returns),
            ("probe", &self.probe),
            ("inlining", &self.inlining),
        ];
        let item = |key: &str, value: &String| format!("{key}={}", escape(value));
        let mut items: Vec<_> =
            single.iter().filter_map(|(key, value)| Some(item(key, value.as_ref()?))).collect();
        for (key, list) in self.clone().lists().into_iter().filter(|(_, list)| !list.is_empty()) {
            let values: Vec<_> = list.iter().map(|value| list_value(key, value)).collect();
            items.push(format!("{key}={}", values.join(";")));
        }
        items.extend(self.no_source.then(|| "source=off".to_string()));
        items.extend(self.live.then(|| "live".to_string()));
        items.extend(self.quiet.then(|| "quiet".to_string()));
        items.extend(files.iter().map(|file| item("file", file)));
        items.join(",")
    }
}

/// A flag may hold a whole list, as the report suggests it; a path or a thread's name is taken as it is.
fn list_value(key: &str, value: &str) -> String {
    if key == "threads" || value.starts_with('@') { escape(value) } else { value.replace(',', ";") }
}
