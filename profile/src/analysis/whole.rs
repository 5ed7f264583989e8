//! A profile with the rollups that most readers need, each worked out once.

use super::bridges::without_bridges;
use super::edges::{Edge, edges};
use super::own::OwnCode;
use super::rollup::{GroupBy, Selection, rollup};
use super::row::{Key, Row};
use crate::model::names::readable_names;
use crate::model::{Code, Figure, Measure, Part, Profile, SiteKind, Wait, What};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::Deref;
use std::path::PathBuf;

/// How a profile is shown, apart from what it holds.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// Directories and source jars. They come before the usual places under the working directory.
    pub sources: Vec<PathBuf>,
    /// A page holds no source code.
    pub no_source: bool,
    /// Count as waiting the time that threads waited for work.
    pub idle: bool,
}

pub struct Analysis<'a> {
    profile: Cow<'a, Profile>,
    /// By the methods' indexes.
    pub rows: Vec<Row>,
    pub whole: Row,
    names: OnceCell<Vec<String>>,
    own_code: OnceCell<OwnCode>,
    edges: OnceCell<Vec<Edge>>,
    lines: OnceCell<ByMethod<Row>>,
    /// The sites and loops, and then the lines, with their counts and in order.
    parts: [OnceCell<ByMethod<(u32, u64)>>; 2],
    hottest_first: OnceCell<Vec<u32>>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub method: u32,
    /// As in [`Code::file`].
    pub file: &'a Option<String>,
    pub line: u32,
    pub row: &'a Row,
}

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub code: &'a Code,
    pub kind: SiteKind,
    pub target: &'a str,
    pub count: Figure,
}

impl Line<'_> {
    pub fn count(&self) -> Figure {
        self.row.own(Measure::Executions)
    }
}

impl Site<'_> {
    pub fn readable_target(&self) -> String {
        self.kind.readable_target(self.target)
    }
}

impl Deref for Analysis<'_> {
    type Target = Profile;

    fn deref(&self) -> &Profile {
        &self.profile
    }
}

impl<'a> Analysis<'a> {
    /// Of every method that the profile has.
    pub fn of(profile: &'a Profile) -> Self {
        Self::new(Cow::Borrowed(profile))
    }

    /// As people are shown it: without bridge methods.
    pub fn shown(profile: impl Into<Cow<'a, Profile>>, view: &View) -> Self {
        Self::new(without_bridges(view.applied(profile)))
    }

    pub(crate) fn new(profile: Cow<'a, Profile>) -> Self {
        let rows = rollup(&profile, Selection::All, GroupBy::Method);
        let whole = rollup(&profile, Selection::All, GroupBy::Nothing).remove(0);
        let (names, own_code, edges, lines, parts, hottest_first) = Default::default();
        Self { profile, rows, whole, names, own_code, edges, lines, parts, hottest_first }
    }

    pub fn by(&self, by: GroupBy) -> Vec<Row> {
        rollup(self, Selection::All, by)
    }

    /// What every per cent of time is a share of.
    pub fn running_ns(&self) -> u64 {
        self.whole.own(Measure::Running).weight()
    }

    pub fn calls(&self, method: u32) -> Figure {
        self.rows[method as usize].own(Measure::Calls)
    }

    /// By the methods' indexes. They are not escaped for any medium.
    pub fn names(&self) -> &[String] {
        self.names.get_or_init(|| readable_names(&self.methods))
    }

    pub fn name(&self, method: u32) -> &str {
        &self.names()[method as usize]
    }

    /// `a.B.c(int) at B.java:12`
    pub fn name_at(&self, method: u32, file: &Option<String>, line: u32) -> String {
        self.methods[method as usize].name_at(self.name(method), file, line)
    }

    pub fn own_code(&self) -> &OwnCode {
        self.own_code.get_or_init(|| OwnCode::new(self, &self.rows))
    }

    pub fn edges(&self) -> &[Edge] {
        self.edges.get_or_init(|| edges(self))
    }

    /// The methods' indexes by self time, then by total time, then by calls; without those, by bytes.
    pub fn hottest_first(&self) -> Vec<u32> {
        let order = self.hottest_first.get_or_init(|| {
            let mut order: Vec<u32> = (0..self.rows.len() as u32).collect();
            let has_heat = self.has(Measure::Running) || self.has(Measure::Calls);
            let others =
                |row: &Row| [Measure::Bytes, Measure::Live, Measure::Waiting].map(|it| row.own(it).weight());
            let heat = |row: &Row| if has_heat { row.heat() } else { others(row) };
            order.sort_by_cached_key(|&index| (Reverse(heat(&self.rows[index as usize])), self.name(index)));
            order
        });
        order.clone()
    }

    /// Of one method or of all, by file and number.
    pub fn lines(&self, of: Option<u32>) -> impl Iterator<Item = Line<'_>> + Clone {
        let rows = self.lines.get_or_init(|| ByMethod::new(self.by(GroupBy::Line), |it| it.key.line(self).0));
        rows.of(of).iter().map(|row| {
            let (method, file, line) = row.key.line(self);
            Line { method, file, line, row }
        })
    }

    pub fn sites(&self, of: Option<u32>) -> impl Iterator<Item = Site<'_>> + Clone {
        self.parts(of, false).filter_map(|(code, count)| match &code.part {
            Part::Site(kind, target) => Some(Site { code, kind: *kind, target, count }),
            _ => None,
        })
    }

    /// Each with its iterations.
    pub fn loops(&self, of: Option<u32>) -> impl Iterator<Item = (&Code, Figure)> + Clone {
        self.parts(of, false).filter(|(code, _)| matches!(code.part, Part::Loop(_)))
    }

    /// Much cheaper than [`Self::lines`], which has their samples too.
    pub fn line_counts(&self, of: u32) -> impl Iterator<Item = (&Code, Figure)> {
        self.parts(Some(of), true)
    }

    fn parts(&self, of: Option<u32>, are_lines: bool) -> impl Iterator<Item = (&Code, Figure)> + Clone {
        let parts = self.parts[usize::from(are_lines)].get_or_init(|| {
            let counted = self.counts.iter().filter_map(|it| match it.what {
                What::Code(code) if are_lines == (it.measure == Measure::Executions) => {
                    Some((code, it.value))
                }
                _ => None,
            });
            let mut parts: Vec<_> = counted.collect();
            parts.sort_by_key(|&(code, _)| &self.code[code as usize]);
            ByMethod::new(parts, |it| self.code[it.0 as usize].method)
        });
        parts.of(of).iter().map(|&(code, count)| {
            let code = &self.code[code as usize];
            (code, Figure::counted(count, self.methods[code.method as usize].counts_at_least))
        })
    }

    /// The name of a row of methods, packages, threads, scopes or types.
    pub fn title(&self, key: Key) -> Cow<'_, str> {
        match key {
            Key::Method(method) => self.name(method).into(),
            Key::Package(method) => self.methods[method as usize].package_name(),
            Key::Thread(thread) => self.threads[thread as usize].name.as_str().into(),
            Key::Scope(Some(scope)) => self.scopes[scope as usize].name.as_str().into(),
            Key::Scope(None) => "(outside any scope)".into(),
            Key::Type(state) => self.states[state as usize].allocated.as_deref().unwrap_or_default().into(),
            _ => unreachable!("{key:?} has no name"),
        }
    }
}

/// A list in order of method, and where each method's part of it starts.
struct ByMethod<T>(Vec<T>, Vec<usize>);

impl<T> ByMethod<T> {
    fn new(sorted: Vec<T>, method: impl Fn(&T) -> u32) -> Self {
        let mut starts = Vec::new();
        sorted.iter().enumerate().for_each(|(at, it)| starts.resize(method(it) as usize + 1, at));
        Self(sorted, starts)
    }

    fn of(&self, method: Option<u32>) -> &[T] {
        let start = |method: u32| self.1.get(method as usize).copied().unwrap_or(self.0.len());
        method.map_or(&self.0, |it| &self.0[start(it)..start(it + 1)])
    }
}

impl<'a> From<&'a Profile> for Cow<'a, Profile> {
    fn from(profile: &'a Profile) -> Self {
        Self::Borrowed(profile)
    }
}

impl From<Profile> for Cow<'_, Profile> {
    fn from(profile: Profile) -> Self {
        Self::Owned(profile)
    }
}

impl View {
    /// The profile with its idle time counted as waiting, if that is asked for.
    pub(crate) fn applied<'a>(&self, profile: impl Into<Cow<'a, Profile>>) -> Cow<'a, Profile> {
        if !self.idle {
            return profile.into();
        }
        let mut profile = profile.into().into_owned();
        profile
            .samples
            .iter_mut()
            .filter(|it| it.measure == Measure::Idle)
            .for_each(|it| it.measure = Measure::Waiting);
        for state in profile.states.iter_mut().filter(|state| state.idle) {
            (state.idle, state.waiting) = (false, state.waiting.or(Some(Wait::Park)));
        }
        Cow::Owned(profile)
    }
}
