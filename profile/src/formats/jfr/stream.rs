//! Cuts a file into chunks. The last may be unfinished, as a live or crashed JVM's is, or cut short.

use super::bytes::Bytes;
use super::{CHECKPOINT, HEADER_BYTES, MAGIC};
use crate::model::limits::MAX_BYTES;
use std::io::{BufRead, ErrorKind, Read};

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub start_unix_ns: u64,
    pub duration_ns: u64,
    start_ticks: u64,
    ns_per_tick: f64,
}

impl Header {
    /// A negative span is none.
    pub fn ns(&self, ticks: u64) -> u64 {
        (ticks as i64 as f64 * self.ns_per_tick + 0.5) as u64
    }

    pub fn unix_ns(&self, ticks: u64) -> u64 {
        let since_start = ticks.wrapping_sub(self.start_ticks) as i64 as f64 * self.ns_per_tick;
        self.start_unix_ns.saturating_add_signed(since_start as i64)
    }

    pub fn end_unix_ns(&self) -> u64 {
        self.start_unix_ns.saturating_add(self.duration_ns)
    }
}

pub(super) struct Chunks<'a> {
    input: &'a mut dyn BufRead,
    /// The events of the last chunk that was returned.
    pub events: Vec<u8>,
    /// Some of the file could not be read.
    pub is_incomplete: bool,
    /// What follows an unfinished chunk is more of it, which nothing describes yet.
    is_in_unfinished: bool,
}

impl<'a> Chunks<'a> {
    pub fn new(input: &'a mut dyn BufRead) -> Self {
        Self { input, events: Vec::new(), is_incomplete: false, is_in_unfinished: false }
    }

    pub fn next(&mut self) -> Result<Option<Header>, String> {
        while self.read_header()? {
            let bytes = &self.events;
            let long = |at: usize| bytes[at..at + 8].iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
            let (version, size, has_metadata, rate) =
                (long(0) >> 16 & 0xffff, long(8), long(24) > 0, long(56));
            if !matches!(version, 1 | 2) || bytes[67] & 1 == 0 {
                return Err(format!(
                    "it is a JFR recording of version {version}, or with uncompressed numbers. pprof-jvm reads those of \
                     OpenJDK 8u262 and later"
                ));
            }
            let mut header = Header {
                start_unix_ns: long(32),
                duration_ns: long(40),
                start_ticks: long(48),
                ns_per_tick: 1e9 / rate as f64,
            };
            self.is_in_unfinished = bytes[64] != 0 || !has_metadata;
            self.is_incomplete |= self.is_in_unfinished;
            if !has_metadata {
                continue;
            }
            if size > MAX_BYTES {
                return Err("a chunk of it claims more than 1 GiB, the most that one may hold: the recording is damaged, or needs a \
                    smaller maxchunksize in -XX:FlightRecorderOptions".into());
            }
            let size = size.checked_sub(HEADER_BYTES as u64).filter(|_| rate > 0);
            self.events.clear();
            if self.read(size.ok_or("the recording is damaged: a chunk has no size or no clock")?)? {
                return Ok(Some(header));
            }
            self.is_incomplete = true;
            if let Some((length, ticks)) = last_flush(&self.events) {
                self.events.truncate(length);
                header.duration_ns = header.unix_ns(ticks).saturating_sub(header.start_unix_ns);
                return Ok(Some(header));
            }
        }
        Ok(None)
    }

    /// Leaves it in `events`. False at the end of the file.
    fn read_header(&mut self) -> Result<bool, String> {
        self.events.clear();
        let start = [MAGIC, &[0]].concat();
        while self.events.len() < start.len() && self.read(1)? {
            if !start.starts_with(&self.events) {
                if !self.is_in_unfinished {
                    return Err("the recording is damaged: a chunk is followed by something else".into());
                }
                self.events = Vec::from_iter(self.events.pop().filter(|&it| it == MAGIC[0]));
                if self.events.is_empty() && self.input.skip_until(MAGIC[0]).map_err(|it| it.to_string())? > 0
                {
                    self.events.push(MAGIC[0]);
                }
            }
        }
        let is_whole = self.read((HEADER_BYTES - self.events.len()) as u64)?;
        self.is_incomplete |= !is_whole && !self.events.is_empty();
        Ok(is_whole)
    }

    /// Whether there were that many. The buffer grows only as they come.
    fn read(&mut self, count: u64) -> Result<bool, String> {
        match (&mut self.input).take(count).read_to_end(&mut self.events) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.is_incomplete = true;
                Ok(false)
            }
            read => Ok(read.map_err(|it| it.to_string())? as u64 == count),
        }
    }
}

/// From JDK 14, a checkpoint says each second that all before it is complete. Returns where the last ends, and its time.
fn last_flush(events: &[u8]) -> Option<(usize, u64)> {
    let (mut rest, mut last, mut has_metadata) = (Bytes(events), None, false);
    while let Ok((kind, mut event)) = rest.event() {
        has_metadata |= kind == super::METADATA;
        if kind == CHECKPOINT
            && has_metadata
            && let (Ok(ticks), Ok(_), Ok(_), Ok(flags)) =
                (event.number(), event.number(), event.number(), event.byte())
            && flags & 1 == 1
        {
            last = Some((events.len() - rest.0.len(), ticks));
        }
    }
    last
}
