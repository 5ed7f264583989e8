//! A profile's exact counts of lines, sites, loops and bytecodes.

use super::builder::Builder;
use super::proved_calls::Returns;
use crate::methods::Probing;
use crate::probe::Probes;
use crate::probe::line_tables::Version;
use crate::record::lines::{self, Counted, Cut, Doubts};
use pprof_bytecode::{Flow, Reading, SiteKind};
use pprof_profile::{Analysis, Code, Count, Kind, Measure, Part, Profile, What};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A file, unless it is the method's own, and a line.
type Place<'a> = (Option<&'a str>, u32);

/// Adds them to the methods that ran, and to the others of their classes, so that coverage can be told.
pub fn add_lines(builder: &mut Builder, probes: &Probes, doubts: &Doubts) -> Vec<Returns> {
    let (counted, registry) = (&builder.recording.counted, builder.registry);
    let ran: FxHashSet<u32> = {
        let slots = probes.slots.read();
        counted.keys().map(|&slot| slots.owner(slot)).collect()
    };
    let known = ran.iter().chain(builder.indexes.keys());
    let classes: FxHashSet<_> = known.filter_map(|&id| Some(registry.get(id)?.class())).collect();
    let mut ids: Vec<u32> =
        classes.iter().flat_map(|it| probes.lines.lock().methods_of(it).to_vec()).collect();
    ids.retain(|id| ran.contains(id) || registry.get(*id).is_some_and(|it| it.probing != Probing::None));
    ids.sort_unstable();
    let mut calls = Counted::default();
    lines::add(&mut calls, probes.slots.read().calls(&Vec::from_iter(counted.clone())));
    // What the end of a period leaves in doubt is only late, unless the recording has stopped there.
    let lasting = builder.profile.run.periods.map_or(doubts, |_| &builder.recording.doubts);
    let mut returns = Vec::new();
    for id in ids {
        // A thread that loads a class waits for this lock.
        let tables = probes.lines.lock();
        let mut bodies: Vec<_> = tables.versions(id).map(|it| Body::read(it, counted)).collect();
        let entries: u64 = bodies.iter().map(Body::calls).sum();
        // A version that did not run may have other lines than the source that did.
        if bodies.iter().any(Body::has_run) {
            bodies.retain(Body::has_run);
            let begun = place_running_calls(id, &mut bodies, &doubts.starts, -1);
            let in_transit = place_running_calls(id, &mut bodies, &doubts.ends, 1);
            bodies.iter_mut().for_each(|it| (it.reading.begun, it.reading.in_transit) = (begun, in_transit));
        } else {
            bodies.truncate(1);
        }
        let index = builder.method(id);
        // Its calls are in doubt if its only one began before the recording, but its counters have all that it did since.
        let lacks_calls =
            || registry.get(id).is_some_and(|it| builder.lacks_calls(id, Kind::Probed, &it.name()));
        let began_before = entries == 0 && ran.contains(&id) && !lacks_calls();
        let method = &mut builder.profile.methods[index as usize];
        method.counts_at_least = method.calls_at_least && !began_before
            || entries != calls.get(&id).copied().unwrap_or(0)
            || doubts.short.contains(&id)
            || bodies.iter().any(|it| it.reading.in_transit > 0) && lasting.methods().any(|it| it == id);
        method.kind = Kind::Probed;
        fill(&mut builder.profile, index, &bodies, &mut returns);
    }
    returns
}

/// A version of a method, with the values of its counters.
struct Body<'t> {
    version: &'t Version,
    flow: Flow,
    reading: Reading,
}

impl<'t> Body<'t> {
    fn read(version: &'t Version, counted: &Counted) -> Self {
        Self {
            version,
            flow: version.flow(),
            reading: Reading { counters: version.read(counted), ..Reading::default() },
        }
    }

    fn has_run(&self) -> bool {
        self.reading.counters.iter().any(|&count| count != 0)
    }

    fn calls(&self) -> u64 {
        self.flow.calls.iter().map(|&counter| self.reading.counters[counter as usize]).sum()
    }
}

/// A call that waits for a class is as if it had thrown there, which at a start takes a loss back. Returns how many
/// calls have no known place. Nothing tells which of several versions one is running.
fn place_running_calls(id: u32, bodies: &mut [Body], cut: &Cut, losses: i64) -> u64 {
    let mut in_transit = cut.in_transit.iter().filter(|&&it| it == id).count() as u64;
    in_transit += cut.moved.get(&id).unwrap_or(&0);
    for &(_, position) in cut.linking.iter().filter(|it| it.0 == id) {
        match bodies {
            [Body { flow, reading, .. }] => match flow.loss_at(position) {
                Some(loss) => reading.counters[loss] = reading.counters[loss].wrapping_add_signed(losses),
                None => in_transit += 1,
            },
            _ => in_transit += 1,
        }
    }
    in_transit
}

fn fill(profile: &mut Profile, method: u32, bodies: &[Body], returns: &mut Vec<Returns>) {
    let (mut lines, mut loops) = (BTreeMap::<Place, u64>::new(), BTreeMap::<(Place, usize), u64>::new());
    let mut sites = BTreeMap::<(Place, pprof_profile::SiteKind, String), (u64, Returns)>::new();
    for Body { version, flow, reading } in bodies {
        let place = |line: u16| {
            version.source_map.as_ref().map_or((None, line.into()), |map| map.locate(line.into()))
        };
        let counts = flow.solve(reading);
        profile.counts.push(Count::of_run(What::Method(method), Measure::Bytecodes, counts.bytecodes));
        // Kotlin copies a whole class if an inline function declares it.
        let row = &mut profile.methods[method as usize];
        let is_copy = flow.is_inline_function || row.class.contains("$$inlined$");
        // Several lines of the class can stand for one of the source: as copies in Kotlin, and as parts in a JSP.
        let mut of_version = BTreeMap::<Place, u64>::new();
        for &(line, count) in &counts.lines {
            let is_inlined = version.source_map.as_ref().is_some_and(|map| map.is_inlined(line.into()));
            let sum = of_version.entry(place(line)).or_default();
            *sum = if is_inlined { *sum + count } else { count.max(*sum) };
            if let (None, own @ 1..) = place(line) {
                row.inlined_lines.extend((is_inlined || is_copy).then_some(own));
            }
        }
        of_version.into_iter().for_each(|(place, count)| *lines.entry(place).or_default() += count);
        for site in counts.sites.iter().filter(|site| site.count > 0) {
            let key = (place(site.line), kind_of(site.kind), site.target.to_string());
            let (count, returns) = sites.entry(key).or_default();
            *count += site.count;
            returns.count += site.returned;
            returns.in_doubt += reading.begun + reading.in_transit;
            returns.may_dispatch |= site.kind == SiteKind::Call;
        }
        for (nth, &(line, iterations)) in counts.loops.iter().enumerate() {
            *loops.entry((place(line), nth)).or_default() += iterations;
        }
    }
    let mut add = |(file, line): Place, part, count| {
        profile.add_code(Code { method, file: file.map(String::from), line, part }, count);
        profile.code.len() as u32 - 1
    };
    lines
        .into_iter()
        .filter(|((_, line), _)| *line != 0)
        .for_each(|(place, count)| _ = add(place, Part::Line, count));
    for ((place, kind, target), (count, returned)) in sites {
        let site = add(place, Part::Site(kind, target), count);
        returns.extend((kind == pprof_profile::SiteKind::Call).then_some(Returns { site, ..returned }));
    }
    for on_one_line in Vec::from_iter(loops).chunk_by(|a, b| a.0.0 == b.0.0) {
        (0..)
            .zip(on_one_line)
            .filter(|(_, it)| it.1 > 0)
            .for_each(|(nth, &((place, _), iterations))| _ = add(place, Part::Loop(nth), iterations));
    }
}

fn kind_of(kind: SiteKind) -> pprof_profile::SiteKind {
    match kind {
        SiteKind::Call | SiteKind::SpecialCall => pprof_profile::SiteKind::Call,
        SiteKind::New => pprof_profile::SiteKind::New,
        SiteKind::Throw => pprof_profile::SiteKind::Throw,
        SiteKind::Catch => pprof_profile::SiteKind::Catch,
    }
}

/// What a reader of those counts must know.
pub fn notes(profile: &Analysis) -> impl Iterator<Item = String> + use<> {
    let methods = &profile.methods;
    let ran = || {
        methods
            .iter()
            .zip(&profile.rows)
            .filter(|(_, row)| row.own(Measure::Bytecodes).weight() > 0)
            .map(|it| it.0)
    };
    let lined = profile.code.iter().filter(|it| it.part == Part::Line);
    let with_lines: FxHashSet<_> = lined.map(|it| &methods[it.method as usize].class).collect();
    // Generated classes, such as proxies, have a line table in no build, and no source.
    let bare = ran()
        .find(|it| !with_lines.contains(&it.class) && !it.class.contains('$') && !it.name.starts_with('$'));
    let no_lines = bare.map(|method| {
        format!(
            "Some classes, such as {}, have no line tables, so their counts are by method and site alone. For lines, compile with javac -g, or without -g:none.",
            method.class
        )
    });
    let unproved = (0..).zip(methods).any(|(index, it)| it.counts_at_least && (!it.calls_at_least || profile.calls(index).weight() == 0)).then(|| {
        "Some methods were running, or had other code, while recording began or ended. The counts of their lines are marked as lower bounds.".into()
    });
    no_lines.into_iter().chain(unproved)
}
