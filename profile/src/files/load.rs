//! Reads a profile of any format that we know, told by its content.

use crate::formats::{collapsed, counts, json, trace_log};
use crate::model::limits::MAX_BYTES;
use crate::model::{Error, Profile, limits};
use encoding_rs::CoderResult;
use flate2::read::MultiGzDecoder;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const TOO_LARGE: &str = "it holds more than 1 GiB, the most that a file may unless pprof-jvm wrote it";
/// Of the lines that we write, on average.
const LEAST_BASELINE_LINE: usize = 12;
/// How much of a large file is read to tell whether it is ours.
const START_BYTES: usize = 1 << 20;
/// Our files shrink to a tenth or so, and a bomb to a thousandth.
const MOST_SHRINKING: u64 = 250;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const READABLE: &str =
    "pprof-jvm reads its own .json, .json.gz and .counts, collapsed stacks and D's trace.log";
const HOLDS_NUL: &str = "it is not a profile: it holds NUL bytes, so it is binary, damaged, or UTF-16 without a \
    byte-order mark. Save text as UTF-8";
const DIFFERENTIAL: &str = "its lines end in two weights, so it compares two profiles: give it to \
    'pprof-jvm diff' as the only file. If the first number is part of a frame's name, put a ; after it";
const NOT_DIFFERENTIAL: &str = "it is not a differential file, whose lines end in two weights, as \
    \"main;work 31 56\" does. To compare two profiles, name both";

/// Every index of the result is valid, and no sum of its times or calls overflows.
pub fn load(path: &Path) -> Result<Profile, Error> {
    let bytes = read_file(path).map_err(|error| Error::read(path, error))?;
    parse(&bytes).map_err(|cause| Error::read(path, cause))
}

/// [`load`], for a file's content. The error is the cause.
pub fn parse(bytes: &[u8]) -> Result<Profile, String> {
    let mut profile = with_text(bytes, parse_text)?;
    // The first releases stored them.
    profile.mask_secrets();
    Ok(profile)
}

/// Reads collapsed stacks with two weights a line, as `difffolded.pl` writes them: the profiles before and after.
pub fn load_differential(path: &Path) -> Result<[Profile; 2], Error> {
    let bytes = read_file(path).map_err(|error| Error::read(path, error))?;
    let read = |text: &str| match collapsed::is_differential(text) {
        true => collapsed::read_differential(text),
        false => Err(NOT_DIFFERENTIAL.into()),
    };
    with_text(&bytes, read).map_err(|cause| Error::read(path, cause))
}

fn with_text<T>(bytes: &[u8], read: impl FnOnce(&str) -> Result<T, String>) -> Result<T, String> {
    let bytes = if bytes.starts_with(&GZIP_MAGIC) { Cow::Owned(gunzip(bytes)?) } else { bytes.into() };
    let text = decode(&bytes)?;
    drop(bytes);
    if text.contains('\0') { Err(HOLDS_NUL.into()) } else { read(&text) }
}

/// Each byte that is not Unicode becomes three, so the text's room is fixed beforehand.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let mut text = String::new();
    text.try_reserve_exact(bytes.len() + bytes.len() / 8 + (1 << 20)).or(Err("out of memory"))?;
    match encoding_rs::UTF_8.new_decoder().decode_to_string(bytes, &mut text, true).0 {
        CoderResult::InputEmpty => Ok(text),
        CoderResult::OutputFull => Err("it is not a profile: much of it is not UTF-8 text".into()),
    }
}

fn parse_text(text: &str) -> Result<Profile, String> {
    let start = text.trim_start();
    if start.is_empty() {
        return Err("it is empty".into());
    }
    // PHP's stacks start with `{main}`.
    if start
        .strip_prefix('{')
        .is_some_and(|it| it.trim_start().starts_with('"') || !collapsed::is_collapsed(text))
    {
        return json::read(text);
    }
    if start.starts_with(counts::TITLE) {
        limits::BASELINE_LINES.check_in(text.lines().count(), text.len(), LEAST_BASELINE_LINE)?;
        return counts::read(text);
    }
    if let Some(format) = output_only_format(start) {
        return Err(format!("it is {format}, which cannot be read back; record to a .json file as well"));
    }
    if trace_log::is_trace_log(text) {
        return trace_log::read(text);
    }
    if collapsed::is_collapsed(text) {
        return if collapsed::is_differential(text) {
            Err(DIFFERENTIAL.into())
        } else {
            collapsed::read(text)
        };
    }
    Err(format!("it is not a profile: {READABLE}"))
}

fn output_only_format(text: &str) -> Option<&'static str> {
    [
        (crate::render::text::TITLE, "a text report"),
        (crate::formats::csv::FIRST_COLUMNS, "a CSV table"),
        ("<!doctype html", "an HTML page"),
    ]
    .into_iter()
    .find(|(start, _)| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))
    .map(|(_, format)| format)
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_limited(file, size, size)
}

/// Whatever we write, we read: an input that starts as ours do may have up to `most_if_ours` bytes.
fn read_limited(mut input: impl Read, known_size: u64, most_if_ours: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.by_ref().take(START_BYTES as u64).read_to_end(&mut bytes)?;
    let most = if starts_as_ours(&bytes) { MAX_BYTES.max(most_if_ours) } else { MAX_BYTES };
    if known_size <= most {
        input.take(most + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    }
    if known_size.max(bytes.len() as u64) > most { Err(io::Error::other(TOO_LARGE)) } else { Ok(bytes) }
}

fn starts_as_ours(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(bytes);
    let start = start.trim_start_matches('\u{feff}');
    let is_known =
        start.starts_with(json::START) || start.starts_with(counts::TITLE) || collapsed::is_collapsed(start);
    is_known && !start.contains('\0')
}

fn gunzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    read_limited(MultiGzDecoder::new(bytes), 0, bytes.len() as u64 * MOST_SHRINKING).map_err(|error| {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => "it is truncated: the gzip data stops before its end".into(),
            io::ErrorKind::Other | io::ErrorKind::OutOfMemory => error.to_string(),
            _ => format!("its gzip data is damaged: {error}"),
        }
    })
}
