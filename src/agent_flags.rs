//! The agent's options as flags, for every command that loads the agent.

use anyhow::Result;
use pprof_options::{Options, escape};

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
    /// Whether the JDK's own packages are excluded [default: on]
    #[arg(long, value_name = "on|off")]
    pub defaults: Option<String>,
    /// Whose classes to probe [default: app]
    #[arg(long, value_name = "app|system|all")]
    pub loaders: Option<String>,
    /// Record only what runs under these methods
    #[arg(long, value_name = "METHOD")]
    pub root: Vec<String>,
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

    /// count, time, graph or exact [default: time, or graph for an .html output]
    #[arg(long, help_heading = HOW)]
    pub mode: Option<String>,
    /// Time between samples [default: 1ms]
    #[arg(long, value_name = "TIME", help_heading = HOW)]
    pub interval: Option<String>,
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
    /// With portable, rely on no JVM internals [default: fast]
    #[arg(long, value_name = "fast|portable", help_heading = HOW)]
    pub probe: Option<String>,
    /// Whether to raise the JIT's size limits by what probes add [default: adjust]
    #[arg(long, value_name = "adjust|keep", help_heading = HOW)]
    pub inlining: Option<String>,
    /// Say nothing unless something is wrong
    #[arg(long, short, help_heading = HOW)]
    pub quiet: bool,
}

const HOW: &str = "How to profile";

impl AgentFlags {
    /// The checked options, with these `file=` patterns. Their `text` is ready for any JVM: it names no
    /// `@file`, and needs no quoting.
    pub(crate) fn options(&self, files: &[String]) -> Result<Options> {
        let mut items = self.single_items();
        for (key, values) in self.lists()? {
            let values: Vec<_> = values.iter().map(|value| escape(value)).collect();
            items.push(format!("{key}={}", values.join(":")));
        }
        items.extend(files.iter().map(|file| format!("file={}", escape(file))));
        Ok(Options::parse(&items.join(","))?)
    }

    /// The options that take one value, as `key=value`.
    pub(crate) fn single_items(&self) -> Vec<String> {
        let given = [
            ("mode", &self.mode),
            ("defaults", &self.defaults),
            ("loaders", &self.loaders),
            ("delay", &self.delay),
            ("duration", &self.duration),
            ("start", &self.start),
            ("interval", &self.interval),
            ("every", &self.every),
            ("excluded", &self.excluded),
            ("frames", &self.frames),
            ("budget", &self.budget),
            ("slots", &self.slots),
            ("returns", &self.returns),
            ("probe", &self.probe),
            ("inlining", &self.inlining),
        ];
        let items =
            given.iter().filter_map(|(key, value)| Some(format!("{key}={}", escape(value.as_ref()?))));
        items.chain(self.quiet.then(|| "quiet".to_string())).collect()
    }

    /// The lists that are not empty, with each `@file` read.
    pub(crate) fn lists(&self) -> Result<Vec<(&'static str, Vec<String>)>> {
        let given = [
            ("include", &self.include),
            ("exclude", &self.exclude),
            ("root", &self.root),
            ("knockout", &self.knockout),
            ("threads", &self.threads),
        ];
        let items = given.iter().flat_map(|(key, values)| values.iter().map(|value| list_item(key, value)));
        let read = Options::parse(&items.collect::<Vec<_>>().join(","))?;
        let patterns = [read.filter.includes(), read.filter.excludes(), &read.roots, &read.knockouts];
        let lists = patterns.iter().map(|list| list.iter().map(ToString::to_string).collect::<Vec<_>>());
        let lists = given.iter().map(|(key, _)| *key).zip(lists.chain([read.threads.clone()]));
        Ok(lists.filter(|(_, values)| !values.is_empty()).collect())
    }
}

/// A flag may hold a whole list, as the report suggests it; a path or a thread's name is taken as it is.
fn list_item(key: &str, value: &str) -> String {
    if key == "threads" || value.starts_with('@') {
        return format!("{key}={}", escape(value));
    }
    format!("{key}={}", value.replace(',', ":"))
}
