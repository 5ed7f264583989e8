//! An input's bytes, unpacked if they are gzipped, and within limits.

use crate::model::limits::MAX_BYTES;
use flate2::read::MultiGzDecoder;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;
use std::rc::Rc;

const TOO_LARGE: &str =
    "it holds more than 1 GiB, the most that a file may unless it is a JFR recording or pprof-jvm wrote it";
const BOMB: &str =
    "it unpacks to more than 250 times its size, which no profile does. If it is one, gunzip it first";
/// How much is read to tell the format.
const START_BYTES: u64 = 1 << 20;
/// Profiles shrink to a tenth or so, and a bomb to a thousandth.
const MOST_SHRINKING: u64 = 250;
/// A small binary profile may shrink more, as one of a deep recursion does.
const ANY_SHRINKING_BYTES: u64 = 128 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub(super) struct Input<'a> {
    start: Vec<u8>,
    rest: Box<dyn Read + 'a>,
    /// Of the file; 0 for a pipe.
    size: u64,
    /// If it is gzipped, how much of the file has been read.
    packed: Option<Rc<Cell<u64>>>,
}

impl<'a> Input<'a> {
    pub fn of_file(path: &Path) -> Result<Self, String> {
        let (size, file) = File::open(path).and_then(|it| Ok((it.metadata()?.len(), it))).map_err(cause)?;
        Self::new(file, size)
    }

    pub fn new(mut file: impl Read + 'a, size: u64) -> Result<Self, String> {
        let start = read_start(&mut file)?;
        if !start.starts_with(&GZIP_MAGIC) {
            return Ok(Self { start, rest: Box::new(file), size, packed: None });
        }
        let packed = Rc::new(Cell::new(0));
        let count = packed.clone();
        let counted = Watched(Cursor::new(start).chain(file), move |more| {
            count.set(count.get() + more);
            Ok(())
        });
        let mut rest = Box::new(MultiGzDecoder::new(counted));
        Ok(Self { start: read_start(&mut rest)?, rest, size, packed: Some(packed) })
    }

    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// Of any length, for a reader that holds only a part at a time. Its errors are causes.
    pub fn binary(self) -> impl BufRead + 'a {
        let (packed, mut unpacked) = (self.packed, 0);
        BufReader::new(Cursor::new(self.start).chain(Watched(self.rest, move |more| {
            unpacked += more;
            let is_bomb = packed
                .as_ref()
                .is_some_and(|it| unpacked > ANY_SHRINKING_BYTES.max(it.get() * MOST_SHRINKING));
            if is_bomb { Err(io::Error::other(BOMB)) } else { Ok(()) }
        })))
    }

    pub fn whole_binary(self) -> Result<Vec<u8>, String> {
        let size = self.size;
        read_within(self.binary(), size, MAX_BYTES)
    }

    /// Whatever we write, we read.
    pub fn whole_text(self, is_ours: bool) -> Result<Vec<u8>, String> {
        let read = self.packed.as_ref().map(|it| it.get());
        let most = read.map_or(self.size, |read| self.size.max(read).saturating_mul(MOST_SHRINKING));
        read_within(
            Cursor::new(self.start).chain(self.rest),
            self.size,
            if is_ours { MAX_BYTES.max(most) } else { MAX_BYTES },
        )
    }
}

/// Tells how many bytes each read gave.
struct Watched<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer).map_err(|error| io::Error::new(error.kind(), cause(error)))?;
        self.1(count as u64).map(|()| count)
    }
}

fn read_start(input: &mut impl Read) -> Result<Vec<u8>, String> {
    let mut start = Vec::new();
    input.take(START_BYTES).read_to_end(&mut start).map_err(cause)?;
    Ok(start)
}

fn read_within(input: impl Read, size: u64, most: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    if size <= most {
        input.take(most.saturating_add(1)).read_to_end(&mut bytes).map_err(cause)?;
    }
    if size.max(bytes.len() as u64) > most { Err(TOO_LARGE.into()) } else { Ok(bytes) }
}

fn cause(error: io::Error) -> String {
    const DAMAGED: &str = "its gzip data is damaged: ";
    match error.kind() {
        ErrorKind::UnexpectedEof => "it is truncated: the gzip data stops before its end".into(),
        ErrorKind::InvalidInput | ErrorKind::InvalidData => {
            format!("{DAMAGED}{}", error.to_string().trim_start_matches(DAMAGED))
        }
        _ => error.to_string(),
    }
}
