//! The lines, sites, loops and source of the methods that ran, in the shapes of `page/core/code.js`.

use super::source::Excerpt;
use super::table::table;
use crate::analysis::{Analysis, Site};
use crate::model::Measure::{Running, Waiting};
use crate::model::SiteKind;
use crate::model::names::shown;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

pub(super) fn tables(profile: &Analysis, excerpts: &[Excerpt]) -> Value {
    let file = |file: &Option<String>| ("file", file.as_deref().map(shown).into());
    let ran = |method: u32| profile.rows[method as usize].ran();
    let lines = profile.lines(None).filter(|it| ran(it.method)).map(|it| {
        [
            ("method", it.method.into()),
            file(it.file),
            ("line", it.line.into()),
            ("count", it.count().value().into()),
            ("self", it.row.own(Running).value().into()),
            ("total", it.row.total(Running).value().into()),
            ("waiting", it.row.own(Waiting).value().into()),
            ("samples", it.row.samples()[0].into()),
        ]
    });
    let callees = Callees::of(profile);
    let sites = profile.sites(None).filter(|it| it.count.weight() > 0).map(|it| {
        let (method, named) = (it.code.method, callees.named(it));
        [
            ("method", method.into()),
            file(&it.code.file),
            ("line", it.code.line.into()),
            ("kind", json!(it.kind)),
            // The page has the name of a method that has a row.
            ("target", named.is_none().then(|| shown(&it.readable_target())).into()),
            ("callee", named.or_else(|| callees.implementing(method, it)).into()),
            ("count", it.count.value().into()),
        ]
    });
    let loops = profile.loops(None).filter(|(it, _)| ran(it.method)).map(|(it, iterations)| {
        [
            ("method", it.method.into()),
            file(&it.file),
            ("line", it.line.into()),
            ("iterations", iterations.value().into()),
        ]
    });
    let files = excerpts.iter().map(|Excerpt { method, listing, .. }| {
        let warning = listing.warning.as_deref().map(shown);
        [
            ("method", (*method).into()),
            file(&listing.file),
            ("path", shown(&listing.path).into()),
            ("warning", warning.into()),
        ]
    });
    let texts = excerpts.iter().flat_map(|it| {
        it.lines.iter().map(|(&line, text)| {
            let text = shown(&text.replace('\t', "    "));
            [
                ("method", it.method.into()),
                file(&it.listing.file),
                ("line", line.into()),
                ("text", text.into()),
            ]
        })
    });
    json!({"lines": table(lines), "sites": table(sites), "loops": table(loops), "files": table(files), "texts": table(texts)})
}

/// A class, a name and a descriptor.
type Target<'a> = (&'a str, &'a str, &'a str);

/// Finds the row of a call's target.
struct Callees<'a> {
    by_target: FxHashMap<Target<'a>, u32>,
    /// By the caller and the supertype's method; `None` if the caller was seen in several.
    seen: FxHashMap<(u32, Target<'a>), Option<u32>>,
}

impl<'a> Callees<'a> {
    fn of(profile: &'a Analysis) -> Self {
        let methods = (0..).zip(&profile.methods).filter(|&(index, _)| profile.rows[index as usize].ran());
        let by_target = methods.map(|(index, it)| ((&*it.class, &*it.name, &*it.descriptor), index));
        let mut seen = FxHashMap::default();
        for edge in profile.edges() {
            let (Some(caller), callee) = (edge.caller, &profile.methods[edge.callee as usize]) else {
                continue;
            };
            for supertype in &callee.implements {
                let key = (caller, (&**supertype, &*callee.name, &*callee.descriptor));
                seen.entry(key).and_modify(|it| *it = None).or_insert(Some(edge.callee));
            }
        }
        Self { by_target: by_target.collect(), seen }
    }

    fn named(&self, site: Site) -> Option<u32> {
        self.by_target.get(&target(site)?).copied()
    }

    fn implementing(&self, caller: u32, site: Site) -> Option<u32> {
        *self.seen.get(&(caller, target(site)?))?
    }
}

fn target(site: Site<'_>) -> Option<Target<'_>> {
    let (method, descriptor) =
        site.target.split_at(site.target.find('(').filter(|_| site.kind == SiteKind::Call)?);
    method.rsplit_once('.').map(|(class, name)| (class, name, descriptor))
}
