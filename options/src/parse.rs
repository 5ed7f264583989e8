//! From option text to [`Options`].

use crate::error::{Error, nearest, printable};
use crate::filter::{Filter, Loaders};
use crate::mode::Mode;
use crate::model::{Options, Probe};
use crate::pattern::Pattern;
use crate::scopes::Scopes;
use crate::values::Alloc;
use crate::values::{
    alloc, build_id, choice, duration_from, interval, parse_duration, parse_slots, percentage, periods,
};
use crate::{pattern_file, syntax};
use std::collections::HashMap;
use std::time::Duration;

/// Every key, with an example of its value.
const KEYS: &[(&str, &str)] = &[
    ("include", "com.acme"),
    ("exclude", "org.apache"),
    ("defaults", "off"),
    ("loaders", "all"),
    ("mode", "count"),
    ("file", "profile.html"),
    ("build", "1767225600000"),
    ("interval", "1ms"),
    ("alloc", "512k"),
    ("live", "on"),
    ("every", "30s"),
    ("loop", "1m"),
    ("keep", "60"),
    ("excluded", "caller"),
    ("frames", "all"),
    ("budget", "10%"),
    ("delay", "10s"),
    ("duration", "30s"),
    ("root", "com.acme.Service.handle"),
    ("mine", "com.acme"),
    ("scope", "tests"),
    ("threads", "worker-*"),
    ("knockout", "com.acme.Log.write"),
    ("returns", "0"),
    ("slots", "1000000"),
    ("start", "manual"),
    ("probe", "portable"),
    ("inlining", "keep"),
    ("source", "off"),
    ("quiet", "on"),
];
const LIST_KEYS: [&str; 7] = ["include", "exclude", "root", "scope", "threads", "knockout", "mine"];
/// A bare one is on.
const SWITCH_KEYS: [&str; 2] = ["quiet", "live"];
const PROBES: [(&str, Probe); 3] =
    [("fast", Probe::Fast), ("checked", Probe::Checked), ("portable", Probe::Portable)];
const SWITCH: [(&str, bool); 4] = [("on", true), ("off", false), ("true", true), ("false", false)];

fn has_output(files: &[String], extension: &str) -> bool {
    files.iter().any(|file| file.to_lowercase().ends_with(extension))
}

impl Options {
    /// Parses `key=value` items joined by commas, and reads the `@file`s that they name.
    pub fn parse(text: &str) -> Result<Options, Error> {
        Self::parse_for(text, false)
    }

    /// For a JVM that is already running, where putting probes in pauses the program and discards its compiled code. So
    /// it only samples, unless an option asks for probes.
    pub fn parse_attach(text: &str) -> Result<Options, Error> {
        Self::parse_for(text, true)
    }

    fn parse_for(text: &str, is_attach: bool) -> Result<Options, Error> {
        let given = Given::gather(text)?;
        let files: Vec<String> = given.all("file").iter().map(|file| syntax::unescape(file)).collect();
        let wants_probes = has_output(&files, ".counts") || given.has("include") || given.has("budget");
        let usual_mode = match () {
            _ if has_output(&files, ".lcov") => Mode::Lines,
            _ if is_attach && !wants_probes => Mode::Sample,
            _ => Mode::Time,
        };
        let loaders = [("app", Loaders::App), ("system", Loaders::System), ("all", Loaders::All)];
        let mode = given.choice("mode", &Mode::ALL.map(|mode| (mode.name(), mode)))?.unwrap_or(usual_mode);
        let usual_alloc = if mode.records_samples() { Alloc::Auto } else { Alloc::Off };
        let options = Options {
            text: text.to_string(),
            mode,
            mode_given: given.has("mode"),
            filter: Filter::new(
                given.list("include", Pattern::parse)?,
                given.list("exclude", Pattern::parse)?,
                given.choice("loaders", &loaders)?.unwrap_or(Loaders::App),
                given.choice("defaults", &SWITCH)?.unwrap_or(true),
            ),
            files,
            build: given.one("build", build_id)?,
            interval: given.one("interval", interval)?.unwrap_or(Duration::from_millis(1)),
            interval_given: given.has("interval"),
            alloc: given.one("alloc", alloc)?.unwrap_or(usual_alloc),
            live: given.choice("live", &SWITCH)?.unwrap_or(false),
            every: given.one("every", |value| duration_from(value, Duration::from_millis(10)))?,
            period: given.one("loop", |value| duration_from(value, Duration::from_millis(10)))?,
            keep: given.one("keep", periods)?,
            excluded_to_package: !given.departs("excluded", "package", "caller")?,
            all_frames: given.departs("frames", "probed", "all")?,
            budget: given.one("budget", percentage)?,
            delay: given.one("delay", parse_duration)?.unwrap_or_default(),
            duration: given.one("duration", |value| duration_from(value, Duration::from_millis(1)))?,
            roots: given.list("root", Pattern::parse)?,
            mine: given.list("mine", Pattern::parse)?,
            scopes: Scopes::new(given.list("scope", Pattern::parse)?),
            threads: given.list("threads", |glob| Ok(glob.to_string()))?,
            knockouts: given.list("knockout", Pattern::parse)?,
            returns: given.one("returns", |value| Ok(value.to_string()))?,
            slots: given.one("slots", parse_slots)?.unwrap_or(1_000_000),
            manual_start: given.departs("start", "auto", "manual")?,
            probe: given.choice("probe", &PROBES)?.unwrap_or(Probe::Fast),
            adjust_inlining: !given.departs("inlining", "adjust", "keep")?,
            no_source: !given.choice("source", &SWITCH)?.unwrap_or(true),
            quiet: given.choice("quiet", &SWITCH)?.unwrap_or(false),
        };
        match options.contradiction() {
            Some(message) => Err(Error::new(message)),
            None => Ok(options),
        }
    }

    fn contradiction(&self) -> Option<&'static str> {
        if self.all_frames && !self.mode.records_samples() {
            Some("frames=all needs samples, and mode=count takes none; use mode=time, or drop frames=all")
        } else if (self.live || self.alloc != Alloc::Off) && !self.mode.records_samples() {
            Some("alloc= and live need samples, and mode=count takes none; use mode=time, or drop them")
        } else if self.live && self.alloc == Alloc::Off {
            Some("live follows sampled objects, and alloc=off samples none; drop one of them")
        } else if !self.mode.records_lines() && has_output(&self.files, ".lcov") {
            Some("an .lcov holds counts of lines, which only mode=lines records; use it, or another format")
        } else if !self.mode.records_calls() && has_output(&self.files, ".counts") {
            Some("a .counts holds calls, and mode=sample counts none; use mode=count, or another format")
        } else if !self.mode.records_samples() && has_output(&self.files, ".pftrace") {
            Some("a .pftrace needs samples, and mode=count takes none; use mode=time, or another format")
        } else if self.budget.is_some() && !self.mode.records_calls() {
            Some("budget= takes probes out, and mode=sample has none; drop budget=")
        } else if self.returns.is_some() && self.knockouts.is_empty() {
            Some("returns= says what a knocked-out method returns; name the method with knockout=")
        } else if self.manual_start && !self.delay.is_zero() {
            Some("delay= and start=manual both say when recording starts; drop one of them")
        } else if self.period.is_none() {
            self.keep
                .map(|_| "keep= says how many periods stay, and there are none; add loop=1m, or drop keep=")
        } else if self.every.is_some() {
            Some("every= rewrites one file, and loop= writes a new one for each period; drop one of them")
        } else if self.build.is_some() {
            Some(
                "build= adds up JVMs in one file, and loop= writes a new one for each period; drop one of them",
            )
        } else if !self.files.iter().all(|file| syntax::names_each_period(file)) {
            Some(
                "with loop=, each file needs %t in its name and not in its directory's, as in profiles/%t.json.gz",
            )
        } else {
            None
        }
    }
}

/// Whether `word` is an option that cannot stand without `=value`.
pub(crate) fn needs_value(word: &str) -> bool {
    !SWITCH_KEYS.contains(&word) && example(word).is_some()
}

/// After a list, `sample` and `lines` are packages, as they were before there were such modes.
fn is_mode(word: &str, previous: &str) -> bool {
    let continues_list = LIST_KEYS.contains(&previous) && matches!(word, "sample" | "lines");
    !continues_list && Mode::ALL.iter().any(|mode| mode.name() == word)
}

fn example(key: &str) -> Option<&'static str> {
    KEYS.iter().find(|(name, _)| *name == key).map(|(_, example)| *example)
}

/// The values given for each key, still escaped.
struct Given<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Given<'a> {
    fn gather(text: &'a str) -> Result<Given<'a>, Error> {
        let mut given: HashMap<_, Vec<_>> = HashMap::new();
        let mut previous = "";
        for (word, value) in syntax::items(text) {
            let (key, value) = match (value, example(word)) {
                (None, _) if SWITCH_KEYS.contains(&word) => (word, "on"),
                (Some(""), _) if word == "returns" => (word, ""),
                (None | Some(""), Some(example)) => {
                    return Err(Error::new(format!("{word} needs a value, as in {word}={example}")));
                }
                (Some(value), Some(_)) => (word, value),
                (None, None) if is_mode(word, previous) => ("mode", word),
                (None, None) if LIST_KEYS.contains(&previous) => (previous, word),
                _ => return Err(unknown_option(word, value, previous)),
            };
            given.entry(key).or_default().push(value);
            previous = key;
        }
        Ok(Given(given))
    }

    fn all(&self, key: &str) -> &[&'a str] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    fn one<T>(&self, key: &str, parse: impl Fn(&str) -> Result<T, Error>) -> Result<Option<T>, Error> {
        let Some((first, others)) = self.all(key).split_first() else { return Ok(None) };
        if let Some(other) = others.iter().find(|other| *other != first) {
            let (first, other) = (printable(first), printable(other));
            return Err(Error::new(format!("{key}={first} and {key}={other} are both given; keep one")));
        }
        parse(&syntax::unescape(first)).map(Some).map_err(|error| error.at(&format!("{key}={first}")))
    }

    fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>, Error> {
        self.one(key, |value| choice(value, choices))
    }

    /// Whether an option with two values has the one that is not its default.
    fn departs(&self, key: &str, default: &str, other: &str) -> Result<bool, Error> {
        Ok(self.choice(key, &[(default, false), (other, true)])?.unwrap_or(false))
    }

    fn list<T>(&self, key: &str, parse: fn(&str) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut list = Vec::new();
        for value in self.all(key).iter().flat_map(|values| syntax::list(values)) {
            match value.strip_prefix('@') {
                Some(path) => {
                    list.extend(pattern_file::read(path, parse).map_err(|e| e.at(&format!("{key}={value}")))?)
                }
                None => list.push(parse(&value).map_err(|error| error.at(key))?),
            }
        }
        match self.all(key).first() {
            // Taken as absent, it would select everything.
            Some(value) if list.is_empty() && key != "exclude" => {
                Err(Error::new("the list is empty; add to it, or drop the option")
                    .at(&format!("{key}={value}")))
            }
            _ => Ok(list),
        }
    }
}

fn unknown_option(word: &str, value: Option<&str>, previous: &str) -> Error {
    let keys: Vec<_> = KEYS.iter().map(|(key, _)| *key).collect();
    let synonym = match word.trim_start_matches('-') {
        "o" | "out" | "output" => Some("file"),
        "timeout" => Some("duration"),
        _ if value.is_none() && nearest(word, &keys).is_none() => nearest(word, Mode::ALL.map(Mode::name)),
        _ => None,
    };
    let shown = printable(word);
    match synonym {
        Some(key) => Error::new(format!("unknown option '{shown}'; did you mean '{key}'?")),
        None if previous == "file" && value.is_none() && word.contains(['.', '/']) => Error::new(format!(
            "unknown option '{shown}'; write file= before each file, and %2C for a comma in a path"
        )),
        None => Error::unknown("option", word, &keys),
    }
}
