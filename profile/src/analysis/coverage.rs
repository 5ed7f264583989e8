//! The counts of a file's lines, which several methods can share, and the user's classes that never ran.

use super::source::ClassFiles;
use super::{Analysis, Line};
use crate::model::{Code, Figure, Method, Origin, Part, Profile, SiteKind};
use pprof_bytecode::Class;
use pprof_frameworks::packages::package_of;
use pprof_options::{Filter, Loader, Loaders, Pattern, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

/// A line of a file, and for an initialiser the class whose constructors have it.
type Original<'a> = (String, u32, Option<&'a str>);

/// A compiler copies an initialiser into each constructor, and Kotlin an inline function into each caller.
pub(crate) struct LineCounts<'a> {
    profile: &'a Analysis<'a>,
    sums: FxHashMap<Original<'a>, Figure>,
}

impl<'a> LineCounts<'a> {
    pub(crate) fn of(profile: &'a Analysis<'a>) -> Self {
        let mut counts = Self { profile, sums: FxHashMap::default() };
        for line in profile.lines(None).filter(|it| it.count().is_recorded()) {
            let Some(original) = counts.original(&line) else { continue };
            let (sum, more) = (counts.sums.entry(original).or_insert(Figure::exact(0)), line.count());
            let at_least = sum.is_lower_bound() || more.is_lower_bound();
            *sum = Figure::counted(sum.weight().saturating_add(more.weight()), at_least);
        }
        counts
    }

    /// How often a method's line ran, in that method and in its other copies.
    pub(crate) fn count(&self, line: &Line) -> Figure {
        let original = self.original(line).filter(|_| line.count().is_recorded());
        original.map_or(line.count(), |it| self.sums[&it])
    }

    fn original(&self, line: &Line) -> Option<Original<'a>> {
        let method = &self.profile.methods[line.method as usize];
        let is_inlined = line.file.is_some() || method.inlined_lines.contains(&line.line);
        (is_inlined || method.name == "<init>" && !self.calls_this(line.method))
            .then(|| (method.source_path(line.file), line.line, (!is_inlined).then_some(&*method.class)))
    }

    /// Such a constructor has no initialisers. It calls more of its class's constructors than it makes objects.
    fn calls_this(&self, constructor: u32) -> bool {
        let class = &self.profile.methods[constructor as usize].class;
        let count = |kind, rest: fn(&str) -> bool| -> u64 {
            let sites = self.profile.sites(Some(constructor)).filter(|it| it.kind == kind);
            sites
                .filter(|it| it.target.strip_prefix(class).is_some_and(rest))
                .map(|it| it.count.weight())
                .sum()
        };
        count(SiteKind::Call, |it| it.starts_with(".<init>(")) > count(SiteKind::New, str::is_empty)
    }
}

/// Adds, with counts of 0, the user's classes that would have been counted if they had run.
pub(crate) fn with_unused_classes(profile: &Analysis) -> Profile {
    let patterns = |texts: &[String]| texts.iter().filter_map(|it| Pattern::parse(it).ok()).collect();
    let filter =
        Filter::new(patterns(&profile.run.include), patterns(&profile.run.exclude), Loaders::App, true);
    let known = profile.methods.iter().map(|it| &it.class).chain(profile.skipped.iter().map(|it| &it.class));
    let mut known: FxHashSet<String> = known.cloned().collect();
    let counted: FxHashSet<&str> =
        profile.code.iter().map(|it| profile.methods[it.method as usize].package()).collect();
    // One that only has samples belongs to a loader that was not probed.
    let was_probed =
        |it: &&Origin| it.packages.is_empty() || it.packages.iter().any(|it| counted.contains(&**it));
    let mut whole = Profile::clone(profile);
    let mut origins: Vec<_> = profile.origins.iter().filter(was_probed).collect();
    origins.sort_by_key(|it| it.packages.is_empty());
    for origin in origins {
        let Some(mut files) = ClassFiles::open(&origin.location) else { continue };
        let mut names = files.names();
        names.retain(|name| !known.contains(name) && profile.own_code().would_contain(origin, name));
        names.sort_unstable();
        for name in names {
            let (filter, bytes) =
                (filter.class(&name, Loader::System), files.read(&name).unwrap_or_default());
            let Some(class) =
                Class::parse(&bytes).ok().filter(|it| it.name() == name.replace('.', "/").as_bytes())
            else {
                continue;
            };
            let source_file = class.source().ok().and_then(|(file, _)| file).map(String::from);
            for found in
                class.line_numbers().into_iter().flatten().filter(|it| filter.method(&it.name) == Verdict::In)
            {
                let method = whole.methods.len() as u32;
                found
                    .lines
                    .iter()
                    .for_each(|&line| whole.add_code(Code { method, file: None, line, part: Part::Line }, 0));
                let (class, source_file) = (name.clone(), source_file.clone());
                whole.methods.push(Method {
                    class,
                    name: found.name,
                    descriptor: found.descriptor,
                    source_file,
                    ..Method::default()
                });
            }
            // So that its source is looked for in this module.
            Origin { packages: [package_of(&name).into()].into(), ..origin.clone() }
                .add_to(&mut whole.origins);
            known.insert(name);
        }
    }
    whole.join_rows();
    whole
}
