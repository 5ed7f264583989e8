//! The timeline of another tool's recording. It is kept only while it is whole and small.

use crate::model::{Profile, Slice, Span, Timeline, Track};

/// About ten minutes of five busy threads, and as much as a page draws smoothly.
const MOST_SLICES: usize = 300_000;
const MOST_TRACKS: usize = 2_000;

#[derive(Default)]
pub(super) struct Tracks {
    start_unix_ns: u64,
    tracks: Vec<Track>,
    pauses: Vec<Span>,
    slices: usize,
    why_none: Option<&'static str>,
}

impl Tracks {
    pub fn restart(&mut self, start_unix_ns: u64, is_first: bool) {
        self.start_unix_ns = start_unix_ns;
        if !is_first {
            self.pauses.clear();
            self.give_up("The chunks do not follow each other in time, so there is no timeline.");
        }
    }

    fn give_up(&mut self, why: &'static str) {
        self.why_none.get_or_insert(why);
        self.tracks = Vec::new();
    }

    pub fn add_track(&mut self, name: String) -> usize {
        if self.tracks.len() == MOST_TRACKS {
            self.give_up("The recording has too many threads for a timeline.");
        }
        self.tracks.extend(self.why_none.is_none().then(|| Track { name, ..Track::default() }));
        self.tracks.len().wrapping_sub(1)
    }

    /// `start_ns` is since 1970. Where the slice overlaps the last, a wait is the more exact of the two.
    pub fn add(&mut self, track: usize, mut slice: Slice) {
        let Some(Track { slices, .. }) = self.tracks.get_mut(track) else { return };
        slice.start_ns = slice.start_ns.saturating_sub(self.start_unix_ns);
        let end_ns = slice.start_ns.saturating_add(slice.duration_ns);
        if let Some(last) = slices.last_mut() {
            let last_end_ns = last.start_ns + last.duration_ns;
            let touches = slice.start_ns <= last_end_ns.saturating_add(slice.duration_ns / 4);
            if (last.node, last.waiting) == (slice.node, slice.waiting) && touches {
                return last.duration_ns = end_ns.max(last_end_ns) - last.start_ns;
            } else if !last.waiting && slice.start_ns > last.start_ns {
                last.duration_ns = last.duration_ns.min(slice.start_ns - last.start_ns);
            } else {
                slice.start_ns = slice.start_ns.max(last_end_ns);
            }
        }
        if end_ns > slice.start_ns {
            slices.push(Slice { duration_ns: end_ns - slice.start_ns, ..slice });
            self.slices += 1;
        }
        if self.slices > MOST_SLICES {
            self.give_up(
                "The recording is too long for a timeline. jfr disassemble cuts it into parts that have one.",
            );
        }
    }

    pub fn add_pause(&mut self, start_unix_ns: u64, duration_ns: u64) {
        let pause = Span { start_ns: start_unix_ns.saturating_sub(self.start_unix_ns), duration_ns };
        self.pauses.extend(self.why_none.is_none().then_some(pause));
    }

    pub fn store_in(mut self, profile: &mut Profile) {
        profile.notes.extend(self.why_none.map(String::from));
        if self.why_none.is_some() {
            return;
        }
        let (end_ns, interval_ns) = (profile.run.duration_ns, profile.run.interval_ns);
        for track in &mut self.tracks {
            track.slices.retain(|it| it.start_ns < end_ns);
            track
                .slices
                .last_mut()
                .into_iter()
                .for_each(|it| it.duration_ns = it.duration_ns.min(end_ns - it.start_ns));
        }
        self.tracks.retain(|it| !it.slices.is_empty());
        self.pauses.sort_by_key(|it| it.start_ns);
        profile.gc_pauses = self.pauses;
        profile.timeline =
            (interval_ns > 0).then(|| Timeline { interval_ns, tracks: self.tracks, ..Timeline::default() });
    }
}
