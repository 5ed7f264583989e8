//! One statement that a line of the user's repeats in each entry of a scope: an N+1, by exact counts.

use super::finding::LEAST_NS;
use super::wording::grouped;
use super::{Finding, FindingKind};
use crate::analysis::Analysis;
use crate::analysis::excludes::shell_quoted;
use crate::analysis::own::MyCode;
use crate::analysis::queries::{Cause, Causes, mean, place};
use crate::model::units::{format_count, format_duration};
use crate::model::{Label, Measure, Query, Sample, SqlFrame, What};
use rustc_hash::FxHashMap;

/// For each entry. PetClinic's form for a pet has an N+1 of six, and its other pages repeat nothing that often.
const MANY: u64 = 5;
/// Hibernate's manual advises batches of 10 to 50. Those are the cure, not the fault.
const FULL_BATCH: u64 = 10;
/// A longer text is quoted without its middle.
const QUOTED_CHARS: usize = 160;

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let (profile, causes, mut found) = (mine.profile, Causes::of(mine.profile), Vec::new());
    let mut methods =
        Methods::from_iter(profile.sql_frames.iter().map(|it| ((&*it.class, &*it.name), vec![])));
    for (index, it) in (0..).zip(&profile.methods).take_while(|_| !profile.sql_frames.is_empty()) {
        methods.entry((&it.class, &it.name)).and_modify(|it| it.push(index));
    }
    let samples = grouped(profile.times().map(|it| (it.scope, it)));
    for (scope, queries) in
        (0..).zip(&profile.scopes).filter(|it| it.1.is_named()).map(|(at, it)| (at, &it.queries))
    {
        let entries = profile.count(Label::Scope(scope), What::All, Measure::Entries).unwrap_or(0);
        let is_many = |count: u64| count.checked_div(entries) >= Some(MANY);
        let is_suspect = |it: &&Query| {
            is_many(it.count)
                && it.batched / it.count < FULL_BATCH
                && ![Query::OTHERS, Query::UNKNOWN].contains(&&*it.text)
        };
        for query in queries.iter().filter(is_suspect) {
            let causes = causes.behind(query).into_iter().filter(|it| is_many(it.count));
            let (methods, samples) = (&methods, samples.get(&Some(scope)).map_or(&[][..], |it| it));
            let repeated = |cause| Repeated { profile, methods, scope, samples, entries, query, cause };
            found.extend(causes.filter_map(|cause| repeated(cause).finding()));
        }
    }
    found.sort_by_key(|it| std::cmp::Reverse(it.cost_ns));
    found
}

/// By a frame's class and name, which do not tell overloads apart.
type Methods<'a> = FxHashMap<(&'a str, &'a str), Vec<u32>>;

struct Repeated<'a> {
    profile: &'a Analysis<'a>,
    methods: &'a Methods<'a>,
    scope: u32,
    samples: &'a [&'a Sample],
    entries: u64,
    query: &'a Query,
    cause: Cause<'a>,
}

impl Repeated<'_> {
    fn finding(&self) -> Option<Finding> {
        let Self { profile, entries, query, ref cause, .. } = *self;
        let (scope, looping) = (&profile.scopes[self.scope as usize], self.looping());
        let cost_ns = (query.ns as f64 * cause.count as f64 / query.count as f64) as u64;
        // A request's reads grow with the data, and cost a round trip each once the database is remote.
        let is_read = query.text.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("select"));
        (cost_ns >= LEAST_NS / 4 || is_read && !scope.is_test).then_some(())?;

        let all = mean(scope.queries.iter().map(|it| it.count).sum(), entries);
        let about = if query.stacks_sampled { "about " } else { "" };
        let from = cause.name().unwrap_or("outside your code".into());
        let by =
            looping.filter(|&it| Some(it) != cause.line).map(|it| format!(", in a loop at {}", place(it)));
        let sentence = format!(
            "{}: {all} statements each time, {about}{} from {from}{}. `{}` ran {} times in {}, for {}.",
            scope.name,
            mean(cause.count, entries),
            by.unwrap_or_default(),
            shortened(&query.text),
            format_count(query.count),
            if entries == 1 { "1 entry".into() } else { format!("{} entries", format_count(entries)) },
            format_duration(query.ns),
        );
        let at = looping.or(cause.line);
        let (method, line) = at.and_then(|it| Some((self.methods(it).next()?, it.line))).unzip();
        Some(Finding {
            method,
            line: line.filter(|&it| it > 0),
            lines: line.into_iter().collect(),
            scope: Some(self.scope),
            more: Some(format!("--scope {}", shell_quoted(&scope.name))),
            ..Finding::new(FindingKind::RepeatedIo, cost_ns.max(self.sampled_ns(at)), sentence)
        })
    }

    fn methods<'a>(&'a self, frame: &'a SqlFrame) -> impl Iterator<Item = u32> {
        self.methods[&(&*frame.class, &*frame.name)].iter().copied()
    }

    /// The innermost line whose method was called far less often than the statement ran.
    fn looping(&self) -> Option<&SqlFrame> {
        let calls = |it| self.profile.count(Label::Scope(self.scope), What::Method(it), Measure::Calls);
        let most = self.cause.count / MANY;
        let counted = self
            .cause
            .lines
            .iter()
            .map_while(|&frame| Some((frame, self.methods(frame).filter_map(calls).max()?)));
        counted.into_iter().find(|it| it.1 <= most).map(|it| it.0)
    }

    /// All that the line takes: a query's cost is mostly in the layers around it.
    fn sampled_ns(&self, at: Option<&SqlFrame>) -> u64 {
        let (profile, Some(at)) = (self.profile, at) else { return 0 };
        let methods: Vec<u32> = self.methods(at).collect();
        let is_at = |it| profile.frame(it).line == at.line && methods.contains(&profile.frame(it).method);
        self.samples
            .iter()
            .filter(|it| profile.stack(it.frame).any(is_at))
            .map(|it| profile.caused_ns(it))
            .sum()
    }
}

/// A list of columns says least, so it goes first.
fn shortened(text: &str) -> String {
    let is_long = |text: &str| text.chars().count() > QUOTED_CHARS;
    let from = text.to_ascii_lowercase().find(" from ").filter(|_| is_long(text)).zip(text.find(' '));
    let text = from.map_or(text.into(), |(from, verb)| format!("{} …{}", &text[..verb], &text[from..]));
    if is_long(&text) { text.chars().take(QUOTED_CHARS).chain(['…']).collect() } else { text }
}
