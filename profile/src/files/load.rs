//! Reads a profile of any format that we know, told by its content.

use super::input::Input;
use crate::formats::{collapsed, counts, jfr, json, pprof, trace_log};
use crate::model::{Error, Profile, limits};
use encoding_rs::CoderResult;
use std::path::Path;

/// Of the lines that we write, on average.
const LEAST_BASELINE_LINE: usize = 12;
const READABLE: &str = "pprof-jvm reads its own .json, .json.gz and .counts, JFR recordings, pprof's .pb.gz, collapsed stacks and D's trace.log";
const HOLDS_NUL: &str = "it is not a profile: it holds NUL bytes, so it is binary, damaged, or UTF-16 without a \
    byte-order mark. Save text as UTF-8";
const DIFFERENTIAL: &str = "its lines end in two weights, so it compares two profiles: give it to \
    'pprof-jvm diff' as the only file. If the first number is part of a frame's name, put a ; after it";
const NOT_DIFFERENTIAL: &str = "it is not a differential file, whose lines end in two weights, as \
    \"main;work 31 56\" does. To compare two profiles, name both";

/// Every index of the result is valid, and no sum of its times or calls overflows.
pub fn load(path: &Path) -> Result<Profile, Error> {
    Input::of_file(path).and_then(read).map_err(|cause| Error::read(path, cause))
}

/// [`load`], for a file's content. The error is the cause.
pub fn parse(bytes: &[u8]) -> Result<Profile, String> {
    Input::new(bytes, bytes.len() as u64).and_then(read)
}

/// Reads collapsed stacks with two weights a line, as `difffolded.pl` writes them: the profiles before and after.
pub fn load_differential(path: &Path) -> Result<[Profile; 2], Error> {
    let read = |input: Input| {
        let text = if jfr::is_jfr(input.start()) || pprof::is_pprof(input.start()) {
            String::new()
        } else {
            text(input)?
        };
        if collapsed::is_differential(&text) {
            collapsed::read_differential(&text)
        } else {
            Err(NOT_DIFFERENTIAL.into())
        }
    };
    Input::of_file(path).and_then(read).map_err(|cause| Error::read(path, cause))
}

fn read(input: Input) -> Result<Profile, String> {
    let mut profile = if jfr::is_jfr(input.start()) {
        let stored = |bytes: &[u8]| json::read(&text(Input::new(bytes, bytes.len() as u64)?)?);
        jfr::read(&mut input.binary(), stored)?
    } else if pprof::is_pprof(input.start()) {
        pprof::read(&input.whole_binary()?)?
    } else {
        parse_text(&text(input)?)?
    };
    // Other tools and our first releases store them.
    profile.mask_secrets();
    Ok(profile)
}

fn text(input: Input) -> Result<String, String> {
    let is_ours = starts_as_ours(input.start());
    let text = decode(input.whole_text(is_ours)?)?;
    if text.contains('\0') { Err(HOLDS_NUL.into()) } else { Ok(text) }
}

/// Each byte that is not Unicode becomes three, so the text's room is fixed beforehand.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => return Ok(text),
        other => other.map_or_else(|it| it.into_bytes(), String::into_bytes),
    };
    let mut text = String::new();
    text.try_reserve_exact(bytes.len() + bytes.len() / 8 + (1 << 20)).or(Err("out of memory"))?;
    match encoding_rs::UTF_8.new_decoder().decode_to_string(&bytes, &mut text, true).0 {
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

fn starts_as_ours(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(bytes);
    let start = start.trim_start_matches('\u{feff}');
    let is_known =
        start.starts_with(json::START) || start.starts_with(counts::TITLE) || collapsed::is_collapsed(start);
    is_known && !start.contains('\0')
}
