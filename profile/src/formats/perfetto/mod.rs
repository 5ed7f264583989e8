//! The timeline as a Perfetto trace: a track for each thread, on which a frame is one slice for as long as
//! neighbouring samples share it. A scope is a slice below its frames.

mod proto;

use crate::model::names::{readable_names, terminal_safe};
use crate::model::{Profile, Slice};
use prost::Message;
use proto::*;
use std::io::{self, BufWriter, Write};

const PROCESS_TRACK: u64 = 1;
const GC_TRACK: u64 = 2;
const FIRST_THREAD_TRACK: u64 = 3;

/// Slices' names are interned: these from 1 on, then the methods', and then the scopes'.
const OWN_NAMES: [&str; 3] = ["[waiting]", "[GC pause]", "[more frames]"];
const WAITING: u64 = 1;
const GC_PAUSE: u64 = 2;
const MORE_FRAMES: u64 = 3;
const FIRST_METHOD: u64 = OWN_NAMES.len() as u64 + 1;

/// The trace processor garbles a track on which slices nest more than 512 deep, so a deep stack loses its middle.
const BOTTOM_FRAMES: usize = 200;
const TOP_FRAMES: usize = 50;

pub(crate) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let timeline = profile.timeline.as_ref().ok_or_else(|| io::Error::other(why_no_timeline(profile)))?;
    let mut trace = Writer { out: BufWriter::new(out), buffer: Vec::new() };
    trace.names(profile)?;

    let pid = i32::try_from(profile.run.pid).unwrap_or(0).max(1);
    let process = ProcessDescriptor { pid, process_name: terminal_safe(&profile.run.command).into() };
    trace.track(TrackDescriptor { uuid: PROCESS_TRACK, process: Some(process), ..Default::default() })?;
    for (track, number) in timeline.tracks.iter().zip(0..) {
        let uuid = FIRST_THREAD_TRACK + number;
        let thread =
            ThreadDescriptor { pid, tid: number as i64 + 1, thread_name: terminal_safe(&track.name).into() };
        trace.track(TrackDescriptor { uuid, thread: Some(thread), ..Default::default() })?;
        let mut lane = Lane::new(&mut trace, uuid);
        let (mut frames, mut scopes) = (Vec::new(), track.scopes.iter().peekable());
        for slice in &track.slices {
            fill_frames(profile, slice, &mut frames);
            while scopes.next_if(|it| it.start_ns + it.duration_ns <= slice.start_ns).is_some() {}
            if let Some(it) = scopes.peek().filter(|it| it.start_ns <= slice.start_ns) {
                frames.insert(0, FIRST_METHOD + profile.methods.len() as u64 + u64::from(it.scope));
            }
            lane.show(&frames, slice.start_ns, slice.duration_ns)?;
        }
        lane.close_down_to(0)?;
    }

    if !profile.gc_pauses.is_empty() {
        let name = "GC pauses".into();
        trace.track(TrackDescriptor {
            uuid: GC_TRACK,
            parent_uuid: PROCESS_TRACK,
            name,
            ..Default::default()
        })?;
        let mut lane = Lane::new(&mut trace, GC_TRACK);
        for pause in &profile.gc_pauses {
            lane.show(&[GC_PAUSE], pause.start_ns, pause.duration_ns)?;
            lane.close_down_to(0)?;
        }
    }
    trace.out.flush()
}

fn why_no_timeline(profile: &Profile) -> &'static str {
    if profile.run.imported_from.is_some() {
        "the format that was read has no timeline"
    } else if profile.run.merged > 1 {
        "a merged profile has no timeline; use the profile of one JVM"
    } else {
        "the profile has no timeline; record with mode=time"
    }
}

/// The names of the slice's frames, from the root. Waiting is a frame on top, so that what is left of a
/// method's slice is its running self time.
fn fill_frames(profile: &Profile, slice: &Slice, frames: &mut Vec<u64>) {
    let path = profile.stack(slice.node).map(|frame| profile.frame(frame));
    frames.clear();
    frames.extend(path.map(|it| FIRST_METHOD + u64::from(it.method)));
    frames.reverse();
    if frames.len() > BOTTOM_FRAMES + TOP_FRAMES {
        frames.splice(BOTTOM_FRAMES..frames.len() - TOP_FRAMES, [MORE_FRAMES]);
    }
    frames.extend(slice.waiting.then_some(WAITING));
}

/// The slices that are open on one track.
struct Lane<'a, 'out> {
    trace: &'a mut Writer<'out>,
    track_uuid: u64,
    open: Vec<u64>,
    end_ns: u64,
}

impl<'a, 'out> Lane<'a, 'out> {
    fn new(trace: &'a mut Writer<'out>, track_uuid: u64) -> Self {
        Self { trace, track_uuid, open: Vec::new(), end_ns: 0 }
    }

    /// What overlaps the time shown already is cut off, as slices must nest.
    fn show(&mut self, frames: &[u64], start_ns: u64, duration_ns: u64) -> io::Result<()> {
        let (start_ns, end_ns) = (start_ns.max(self.end_ns), start_ns + duration_ns);
        if end_ns <= start_ns {
            return Ok(());
        }
        let shared = self.open.iter().zip(frames).take_while(|(open, frame)| open == frame).count();
        self.close_down_to(if start_ns == self.end_ns { shared } else { 0 })?;
        for &frame in &frames[self.open.len()..] {
            self.event(start_ns, TYPE_SLICE_BEGIN, Some(frame))?;
            self.open.push(frame);
        }
        self.end_ns = end_ns;
        Ok(())
    }

    fn close_down_to(&mut self, depth: usize) -> io::Result<()> {
        for _ in depth..self.open.len() {
            self.event(self.end_ns, TYPE_SLICE_END, None)?;
        }
        self.open.truncate(depth);
        Ok(())
    }

    fn event(&mut self, ns: u64, r#type: u32, name_iid: Option<u64>) -> io::Result<()> {
        self.trace.packet(TracePacket {
            timestamp: Some(ns),
            track_event: Some(TrackEvent { r#type, name_iid, track_uuid: self.track_uuid }),
            sequence_flags: SEQ_NEEDS_INCREMENTAL_STATE,
            ..Default::default()
        })
    }
}

struct Writer<'out> {
    out: BufWriter<&'out mut dyn Write>,
    buffer: Vec<u8>,
}

impl Writer<'_> {
    fn names(&mut self, profile: &Profile) -> io::Result<()> {
        let mut is_sampled = vec![false; profile.methods.len()];
        profile.frames.iter().for_each(|frame| is_sampled[frame.method as usize] = true);
        let names = readable_names(&profile.methods);
        let methods = names.iter().map(String::as_str).zip(FIRST_METHOD..).zip(is_sampled);
        let all = OWN_NAMES.into_iter().zip(1..).chain(methods.filter_map(|(it, keep)| keep.then_some(it)));
        let scopes = profile.scopes.iter().map(|it| &*it.name).zip(FIRST_METHOD + names.len() as u64..);
        let event_names = all
            .chain(scopes)
            .map(|(name, iid)| EventName { iid, name: terminal_safe(name).into() })
            .collect();
        self.packet(TracePacket {
            interned_data: Some(InternedData { event_names }),
            sequence_flags: SEQ_INCREMENTAL_STATE_CLEARED,
            ..Default::default()
        })
    }

    fn track(&mut self, track: TrackDescriptor) -> io::Result<()> {
        self.packet(TracePacket { track_descriptor: Some(track), ..Default::default() })
    }

    fn packet(&mut self, packet: TracePacket) -> io::Result<()> {
        self.buffer.clear();
        Trace { packet: TracePacket { trusted_packet_sequence_id: 1, ..packet } }.encode(&mut self.buffer)?;
        self.out.write_all(&self.buffer)
    }
}
