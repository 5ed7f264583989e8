//! The lines, sites, loops and source of methods, in the shapes of `page/code.js`.

use super::source::{Excerpt, excerpts};
use crate::analysis::view::View;
use crate::model::names::shown;
use crate::model::{Interner, Method, Profile, Site, SiteKind};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Code {
    /// A name, and the same without its package.
    targets: Vec<(String, String)>,
    methods: Vec<MethodCode>,
}

/// A method's index, lines, sites, loops and sources.
type MethodCode = (u32, Vec<LineRow>, Vec<SiteRow>, Vec<(u32, File, u64)>, Vec<Source>);
/// The line, its file and count; the self, total and waiting time; the samples.
type LineRow = (u32, File, Option<u64>, u64, u64, u64, u64);
/// The line and its file; the kind, the target and its method; the count.
type SiteRow = (u32, File, SiteKind, u32, Option<u32>, u64);
type File = Option<String>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    file: File,
    path: String,
    first_line: u32,
    text: Vec<String>,
    warning: Option<String>,
}

pub(super) fn ran(method: &Method) -> bool {
    method.calls > 0 || method.total_ns > 0 || method.total_waiting_ns > 0 || method.bytecodes > Some(0)
}

/// The page lists only the methods that ran, so no other's source is given away.
pub(super) fn has_code(method: &Method) -> bool {
    ran(method) && !(method.lines.is_empty() && method.sites.is_empty() && method.loops.is_empty())
}

impl Code {
    pub(super) fn of(profile: &Profile, view: &View) -> Self {
        let (sources, callees) = (excerpts(profile, view), Callees::of(profile));
        let mut targets = Interner::default();
        let file = |file: &File| file.as_deref().map(shown);
        let methods = (0..).zip(&profile.methods).filter(|(_, it)| has_code(it)).map(|(index, method)| {
            let lines = method.lines.iter().map(|it| {
                (
                    it.line,
                    file(&it.file),
                    it.count,
                    it.self_ns,
                    it.total_ns,
                    it.self_waiting_ns,
                    it.self_samples,
                )
            });
            let sites = method.sites.iter().filter(|it| it.count > 0).map(|it| {
                let target = targets.intern(target_names(it));
                (it.line, file(&it.file), it.kind, target, callees.find(index, it), it.count)
            });
            let loops = method.loops.iter().map(|it| (it.line, file(&it.file), it.iterations));
            let sources = sources.iter().filter(|it| it.method == index as usize).map(Source::of);
            (index, lines.collect(), sites.collect(), loops.collect(), sources.collect())
        });
        let methods = methods.collect();
        Self { targets: targets.into_values(), methods }
    }
}

impl Source {
    fn of(Excerpt { listing, lines, .. }: &Excerpt) -> Self {
        let (first, last) = (*lines.keys().min().unwrap_or(&1), *lines.keys().max().unwrap_or(&0));
        let text = (first..=last).map(|number| lines.get(&number).map_or("", String::as_str));
        Self {
            file: listing.file.as_deref().map(shown),
            path: shown(&listing.path),
            first_line: first,
            text: text.map(|line| shown(&line.replace('\t', "    "))).collect(),
            warning: listing.warning.as_deref().map(shown),
        }
    }
}

fn target_names(site: &Site) -> (String, String) {
    let name = shown(&site.readable_target());
    let stem = name.split('(').next().unwrap_or_default();
    let package_end = stem.rmatch_indices('.').nth(usize::from(site.kind == SiteKind::Call));
    // A multi-catch names several types.
    let label =
        package_end.filter(|_| !stem.contains('|')).map_or(&*name, |(dot, _)| &name[dot + 1..]).to_owned();
    (name, label)
}

/// Finds the row of a call's target.
struct Callees<'a> {
    by_target: FxHashMap<(&'a str, &'a str, &'a str), u32>,
    /// By caller, name and descriptor; `None` if several classes have such a callee.
    seen: FxHashMap<(u32, &'a str, &'a str), Option<u32>>,
}

impl<'a> Callees<'a> {
    fn of(profile: &'a Profile) -> Self {
        let methods = (0..).zip(&profile.methods).filter(|(_, it)| ran(it));
        let by_target = methods.map(|(index, it)| ((&*it.class, &*it.name, &*it.descriptor), index));
        let mut seen = FxHashMap::default();
        for edge in &profile.edges {
            let callee = &profile.methods[edge.callee as usize];
            if let Some(caller) = edge.caller {
                let key = (caller, &*callee.name, &*callee.descriptor);
                seen.entry(key).and_modify(|it| *it = None).or_insert(Some(edge.callee));
            }
        }
        Self { by_target: by_target.collect(), seen }
    }

    /// The method that the site names or, as for an interface's, the only one of its name that the caller was
    /// seen in.
    fn find(&self, caller: u32, site: &Site) -> Option<u32> {
        let (method, descriptor) = site.target.split_at(site.target.find('(')?);
        let (class, name) = method.rsplit_once('.')?;
        let seen = || *self.seen.get(&(caller, name, descriptor)).filter(|_| name != "<init>")?;
        self.by_target.get(&(class, name, descriptor)).copied().or_else(seen)
    }
}
