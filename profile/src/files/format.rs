//! The output formats, and the extensions that pick them.

use crate::analysis::{Analysis, View};
use crate::formats::{callgrind, collapsed, counts, csv, jfr, json, lcov, perfetto, pprof};
use crate::model::{Error, Profile};
use crate::render::{html, text};
use std::io::{self, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    JsonGz,
    Csv,
    Html,
    Collapsed,
    Pprof,
    Jfr,
    Perfetto,
    Counts,
    Lcov,
    Callgrind,
}

const EXTENSIONS: [(&str, Format); 12] = [
    (".txt", Format::Text),
    (".json", Format::Json),
    (".json.gz", Format::JsonGz),
    (".csv", Format::Csv),
    (".html", Format::Html),
    (".collapsed", Format::Collapsed),
    (".pb.gz", Format::Pprof),
    (".jfr", Format::Jfr),
    (".pftrace", Format::Perfetto),
    (".counts", Format::Counts),
    (".lcov", Format::Lcov),
    (".callgrind", Format::Callgrind),
];

/// What other tools call the same formats.
const OTHER_NAMES: [(&str, &str); 7] = [
    (".folded", ".collapsed"),
    (".pprof", ".pb.gz"),
    (".pb", ".pb.gz"),
    (".perfetto", ".pftrace"),
    (".info", ".lcov"),
    (".svg", ".html"),
    (".log", ".txt"),
];

impl Format {
    pub fn from_path(path: &Path) -> Result<Self, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if let Some(&(_, format)) = EXTENSIONS.iter().find(|(extension, _)| name.ends_with(extension)) {
            return Ok(format);
        }
        let all = EXTENSIONS.map(|(extension, _)| extension).join(", ");
        let guess = nearest_extension(&name).map(|it| format!(" Did you mean {it}?")).unwrap_or_default();
        Err(Error::write(path, format!("its extension names no format.{guess} The formats are {all}")))
    }
}

fn nearest_extension(name: &str) -> Option<&'static str> {
    let known = EXTENSIONS.iter().map(|&(extension, _)| (extension, extension)).chain(OTHER_NAMES);
    known
        .flat_map(|(spelling, extension)| {
            name.match_indices('.').map(move |(dot, _)| {
                (strsim::normalized_damerau_levenshtein(&name[dot..], spelling), extension)
            })
        })
        .filter(|&(likeness, _)| likeness >= 0.5)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, extension)| extension)
}

pub fn write(profile: &Profile, format: Format, out: &mut dyn Write) -> io::Result<()> {
    write_as(profile, format, &View::default(), out)
}

pub fn write_as(profile: &Profile, format: Format, view: &View, out: &mut dyn Write) -> io::Result<()> {
    let (shown, whole) = (|| Analysis::shown(profile, view), || Analysis::new(view.applied(profile)));
    match format {
        Format::Text => text::write(&shown(), out),
        Format::Csv => csv::write(&whole(), out),
        Format::Html => html::write(&shown(), view, out).map(drop),
        Format::Json => json::write(profile, out),
        Format::JsonGz => json::write_gzipped(profile, out),
        Format::Counts => counts::write(profile, out),
        Format::Collapsed => collapsed::write(&whole(), out),
        Format::Pprof => pprof::write(&whole(), view, out),
        Format::Jfr => jfr::write(&whole(), out),
        Format::Lcov => lcov::write(&whole(), view, out),
        Format::Callgrind => callgrind::write(&whole(), view, out),
        Format::Perfetto => perfetto::write(profile, out),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_picks_the_format() {
        assert_eq!(Format::from_path(Path::new("a.csv/b.1.JSON.gz")).unwrap(), Format::JsonGz);
        assert_eq!(Format::from_path(Path::new("a.json.txt")).unwrap(), Format::Text);
    }

    #[test]
    fn a_wrong_extension_gets_the_nearest() {
        for (name, nearest) in [
            ("a.htm", ".html"),
            ("a.b.jsno", ".json"),
            ("a.json.zip", ".json.gz"),
            ("a.folded", ".collapsed"),
        ] {
            let message = Format::from_path(Path::new(name)).unwrap_err().to_string();
            assert!(message.contains(name) && message.contains(&format!("mean {nearest}?")), "{message}");
        }
        assert!(!Format::from_path(Path::new("out")).unwrap_err().to_string().contains("mean"));
    }
}
