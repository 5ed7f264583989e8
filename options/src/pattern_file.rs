//! `@file`: one value a line.

use crate::error::Error;
use std::fs::File;
use std::io::Read;

const MAX_BYTES: u64 = 1 << 20;

/// Parses each line that is not blank or a comment.
pub(crate) fn read<T>(path: &str, parse: fn(&str) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::new(format!("cannot read the file: {error}")))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::new("the file is larger than 1 MiB; name packages rather than their classes"));
    }
    // Bytes that are not Unicode do no harm in a comment, and a pattern refuses their replacement.
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
    if text.contains('\0') {
        return Err(Error::new(
            "the file holds NUL bytes, so it is binary, or UTF-16 without a byte-order mark; save it as UTF-8",
        ));
    }
    let lines = text.split(['\n', '\r']).map(content).zip(1..).filter(|(line, _)| !line.is_empty());
    lines.map(|(line, number)| parse(line).map_err(|error| error.at(&format!("line {number}")))).collect()
}

/// A `#` inside a word, as in `a.Main#run`, starts no comment.
fn content(line: &str) -> &str {
    let line = line.trim_start_matches('\u{feff}');
    let starts_word = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    let comment = line.match_indices('#').map(|(at, _)| at).find(starts_word);
    line[..comment.unwrap_or(line.len())].trim()
}
