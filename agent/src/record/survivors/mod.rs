//! With `live`, follows the sampled objects until they are collected.

mod evidence;
mod growth;

use super::recording::Recording;
use super::rows::{Spot, Time};
use super::tree::Tree;
use crate::jvm::Tracked;
use crate::probe::scopes::{LateNames, NONE, UNNAMED};
use crate::sample::{Pauses, own_cpu};
use evidence::{Collector, Evidence};
use growth::{Floors, Look};
use pprof_profile::Interner;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Each is a root that every collection visits, for about 10 ns. Past this many, fewer stand for more.
const MOST: usize = 30_000;
/// The least time between reviews, and the same as a multiple of the CPU time that one takes.
const BETWEEN_REVIEWS: Duration = Duration::from_millis(50);
const REST: u32 = 300;
/// A program that has gone on for longer than this after its heap ran out, and for half as long again as before,
/// has recovered.
const RECOVERY: Duration = Duration::from_secs(10);
/// The row of what was allocated before the period. Rows for threads that have ended would pile up.
const EARLIER_PERIODS: &str = "(earlier periods)";

struct Survivor {
    object: Arc<Tracked>,
    row: usize,
    spot: Spot,
    site: u32,
    born: Duration,
    size: f64,
    /// What it stands for.
    bytes: f64,
    /// A walk of the heap has found it.
    is_reached: bool,
}

/// What is alive, by thread's row and spot. Each has its share of the bytes that leak in a minute.
pub type Live = BTreeMap<(usize, Spot), (Time, u64)>;

/// What a profile tells of the survivors.
pub struct Alive {
    pub live: Live,
    pub heap_ran_out: bool,
    /// As the methods of these names say.
    pub unexamined: Option<Duration>,
    pub doubtful: Option<u32>,
}

pub struct Survivors {
    all: Vec<Survivor>,
    /// Each a place and a state, which has the class.
    sites: Interner<(u32, u32)>,
    /// An object that stands for less is kept only by chance, and then stands for this.
    least_bytes: f64,
    /// The sites of which an object has been collected.
    mortal: FxHashSet<u32>,
    collector: Collector,
    pauses: &'static Pauses,
    names: &'static LateNames,
    /// All times count from here.
    began: Instant,
    reviewed: Duration,
    next_review: Duration,
    /// An object from before this has outlived a collection that could have freed it.
    examined_until: Duration,
    floors: Floors,
    /// The latest, from a collection of the whole heap and from a walk of it.
    census: Look,
    walked: Look,
    /// The time of the census before.
    earlier_census: Duration,
    /// When the heap last ran out, and what it held.
    exhausted: Option<(Duration, Live)>,
}

impl Survivors {
    pub fn new(pauses: &'static Pauses, names: &'static LateNames) -> Self {
        Self {
            all: Vec::new(),
            sites: Interner::default(),
            least_bytes: 0.0,
            mortal: FxHashSet::default(),
            collector: Collector::find(),
            pauses,
            names,
            began: Instant::now(),
            reviewed: Duration::ZERO,
            next_review: Duration::ZERO,
            examined_until: Duration::ZERO,
            floors: Floors::default(),
            census: Look::default(),
            walked: Look::default(),
            earlier_census: Duration::ZERO,
            exhausted: None,
        }
    }

    pub fn add(
        &mut self,
        object: Arc<Tracked>,
        (row, spot): (usize, Spot),
        born: Instant,
        (size, bytes): (f64, f64),
    ) {
        let (site, born) = (self.sites.intern((spot.place, spot.state)), born - self.began);
        let mut new = Survivor { object, row, spot, site, born, size, bytes, is_reached: false };
        if new.outlasts_thinning(self.least_bytes) {
            self.all.push(new);
        }
        while self.all.len() > MOST {
            let least = self.all.iter().map(|it| it.bytes).fold(f64::MAX, f64::min).max(self.least_bytes);
            self.least_bytes = 2.0 * least;
            self.all.retain_mut(|it| it.outlasts_thinning(2.0 * least));
        }
    }

    /// Gives them their places in the next period. The sites that have none left are forgotten.
    pub fn move_over(&mut self, from: &Recording, to: &mut Recording) {
        let (known, mut places) = (std::mem::take(&mut self.sites), FxHashMap::default());
        let mut moved = vec![None; known.values().len()];
        let row = if self.all.is_empty() { 0 } else { to.rows.named(EARLIER_PERIODS) };
        for it in &mut self.all {
            it.site = *moved[it.site as usize].get_or_insert_with(|| {
                let state = to.states.intern(from.states.values()[it.spot.state as usize].clone());
                self.sites.intern((to.tree.copy(&from.tree, it.spot.place, &mut places), state))
            });
            (it.row, (it.spot.place, it.spot.state)) = (row, self.sites.values()[it.site as usize]);
        }
        self.mortal = self.mortal.iter().filter_map(|&site| moved[site as usize]).collect();
        for by_site in self.floors.amounts().chain([&mut self.census.by_site, &mut self.walked.by_site]) {
            *by_site = by_site.iter().filter_map(|(&site, &it)| Some((moved[site as usize]?, it))).collect();
        }
        self.exhausted = None;
    }

    pub fn alive(&self, tree: &Tree) -> Alive {
        let (live, heap_ran_out) = (self.live(tree), self.at_exhaustion().is_some());
        Alive { live, heap_ran_out, unexamined: self.unexamined(), doubtful: self.doubtful(tree) }
    }

    pub fn is_due(&self) -> bool {
        let now = self.began.elapsed();
        now >= self.next_review || self.floors.lacks(now)
    }

    /// Forgets the objects that have been collected, and takes stock of the others.
    pub fn review(&mut self) {
        if let Some(evidence) = self.collector.evidence(self.pauses) {
            self.review_with(evidence);
        }
    }

    fn review_with(&mut self, Evidence { young_until, is_whole }: Evidence) {
        let (now, cpu, before) = (self.began.elapsed(), own_cpu(), self.examined_until);
        let mut until = young_until.map_or(before, |it| before.max(it - self.began));
        self.all.retain_mut(|it| {
            if it.spot.scope & UNNAMED != 0 {
                it.spot.scope = self.names.scope_of(it.spot.scope).unwrap_or(it.spot.scope);
            }
            let is_collected = it.object.is_collected();
            if is_collected {
                // The collection that freed it has examined all that are older.
                until = until.max(it.born);
                self.mortal.insert(it.site);
            }
            !is_collected
        });
        (self.reviewed, self.examined_until) = (now, until);
        if until > before || is_whole {
            let look = self.look(until, |it| it.born <= until);
            self.floors.add(&look);
            if is_whole {
                self.earlier_census =
                    if until > self.census.at { self.census.at } else { self.earlier_census };
                self.census = look;
            }
        }
        if self.floors.lacks(now) {
            self.floors.add(&self.look(now, |_| true));
        }
        if self.all.len() < MOST / 4 {
            self.least_bytes /= 2.0;
        }
        self.next_review = now + BETWEEN_REVIEWS.max((own_cpu() - cpu) * REST);
    }

    fn look(&self, at: Duration, counts: impl Fn(&Survivor) -> bool) -> Look {
        let mut look = Look { at, ..Look::default() };
        for survivor in self.all.iter().filter(|it| counts(it)) {
            let amount = look.by_site.entry(survivor.site).or_default();
            amount.bytes += survivor.bytes;
            amount.thirds[[1, 2].into_iter().filter(|&third| survivor.born > at * third / 3).count()] +=
                survivor.bytes;
            amount.variance += survivor.bytes * (survivor.bytes - survivor.size).max(0.0);
        }
        look
    }

    /// The JVM has collected all that it could, in vain. The error may soon free what is left, as it unwinds a stack.
    pub fn heap_ran_out(&mut self, tree: &Tree) {
        self.exhausted = None;
        self.review_with(Evidence { young_until: Some(Instant::now()), is_whole: true });
        self.exhausted = Some((self.reviewed, self.live(tree)));
    }

    /// What the heap held when it ran out, unless the program has recovered.
    fn at_exhaustion(&self) -> Option<&Live> {
        let (at, live) = self.exhausted.as_ref()?;
        (self.reviewed - *at < RECOVERY.max(*at / 2)).then_some(live)
    }

    /// Whether a look from then still tells of the recording.
    fn is_recent(&self, at: Duration) -> bool {
        at >= self.reviewed * 2 / 3
    }

    /// The time at the end whose objects no collection has examined, if that is much.
    pub fn unexamined(&self) -> Option<Duration> {
        let is_known =
            self.is_recent(self.examined_until.max(self.walked.at)) || self.at_exhaustion().is_some();
        (!is_known).then(|| self.reviewed - self.examined_until)
    }

    /// The place where most piles up that may as well be garbage, since the old generation has not been collected.
    pub fn doubtful(&self, tree: &Tree) -> Option<u32> {
        (!self.is_recent(self.census.at) && self.at_exhaustion().is_none()).then_some(())?;
        let until = self.examined_until;
        let look = self.look(until, |it| it.born <= until && !it.is_reached);
        let (site, _) = self.leaks_in(&look, tree).into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(self.sites.values()[site as usize].0)
    }

    /// Whether a leak rests on one collection. What waits for a `WeakHashMap` or a finalizer to let go takes two.
    pub fn lacks_second_census(&self, tree: &Tree) -> bool {
        // Two looks may have seen one concurrent collection.
        (self.earlier_census < self.census.at / 4 || matches!(self.collector, Collector::Concurrent))
            && self.at_exhaustion().is_none()
            && !self.leaks_in(&self.census, tree).is_empty()
    }

    /// Takes which of the `objects` can be reached at all. Their sites are then judged by `take_walk` alone.
    pub fn take_weak_walk(&mut self, reached: Vec<bool>) {
        // The last review must not take the census anew.
        self.collector = Collector::Unknown;
        self.all
            .iter()
            .zip(reached)
            .filter(|it| it.1)
            .for_each(|(it, _)| _ = self.census.by_site.remove(&it.site));
    }

    pub fn objects(&self) -> impl Iterator<Item = &Tracked> {
        self.all.iter().map(|it| &*it.object)
    }

    /// Takes which of the `objects` a walk has reached at the end of the JVM. By then `main` has returned and servers have
    /// closed, so a site of which it found nothing may have had survivors until just before.
    pub fn take_walk(&mut self, reached: Vec<bool>) {
        self.all.iter_mut().zip(reached).for_each(|(it, is_reached)| it.is_reached = is_reached);
        self.walked = self.look(self.reviewed, |it| it.is_reached);
        self.all.retain(|it| it.is_reached || !self.walked.by_site.contains_key(&it.site));
    }

    fn live(&self, tree: &Tree) -> Live {
        if let Some(live) = self.at_exhaustion() {
            return live.clone();
        }
        let mut rates = self.leaks_in(&self.walked, tree);
        if self.is_recent(self.census.at) {
            let collected = self.leaks_in(&self.census, tree).into_iter();
            rates.extend(collected.filter(|(site, _)| !self.walked.by_site.contains_key(site)));
        }
        let is_known = |it: &Survivor| it.is_reached || it.born <= self.examined_until;
        // Where all have survived so far, so do the latest.
        let mut lasting = self.look(Duration::ZERO, is_known).by_site;
        lasting.retain(|site, _| !self.mortal.contains(site));
        let is_live = |it: &Survivor| is_known(it) || lasting.contains_key(&it.site);
        let (totals, mut live) = (self.look(Duration::ZERO, is_live).by_site, Live::new());
        for it in self.all.iter().filter(|it| is_live(it)) {
            let scope = if it.spot.scope & UNNAMED == 0 { it.spot.scope } else { NONE };
            let (bytes, growth) = live.entry((it.row, Spot { scope, ..it.spot })).or_default();
            bytes.add(Time::of(it.bytes));
            *growth += rates.get(&it.site).map_or(0.0, |rate| rate * it.bytes / totals[&it.site].bytes).ceil()
                as u64;
        }
        live
    }

    fn leaks_in(&self, census: &Look, tree: &Tree) -> FxHashMap<u32, f64> {
        self.floors.leaks(census, tree, |site| self.sites.values()[site as usize].0)
    }
}

impl Survivor {
    fn outlasts_thinning(&mut self, least_bytes: f64) -> bool {
        let stays = self.bytes >= least_bytes * fastrand::f64();
        self.bytes = self.bytes.max(least_bytes);
        stays
    }
}
