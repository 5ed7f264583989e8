//! What is wrong with an option, and what to type instead.

use crate::secrets::mask_text;

/// A sentence for the user that names the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// No option is this long, and comparing spellings takes quadratic time.
const LONGEST_WORD: usize = 300;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error(message.into())
    }

    /// Says where the fault was found.
    pub(crate) fn at(self, place: &str) -> Error {
        Error(format!("{}: {}", printable(place), self.0))
    }

    /// For a word that is none of the `choices`.
    pub(crate) fn unknown(what: &str, word: &str, choices: &[&str]) -> Error {
        let guess = nearest(word, choices).map(|near| format!("; did you mean '{near}'?"));
        let (word, guess) = (printable(word), guess.as_deref().unwrap_or("."));
        Error(format!("unknown {what} '{word}'{guess} The {what}s are: {}", choices.join(", ")))
    }
}

/// The user's text, made safe and short enough for a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for (index, c) in mask_text(text).chars().enumerate() {
        match c {
            _ if index == LONGEST_WORD => return shown + "...",
            _ if c.is_control() => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let word = word.to_lowercase();
    let close = candidates.into_iter().filter_map(|candidate| {
        let spelling = candidate.as_ref().to_lowercase();
        let edits = strsim::osa_distance(&word, &spelling);
        let shorter = word.len().min(spelling.len());
        let abbreviated = shorter >= 3 && (spelling.starts_with(&word) || word.starts_with(&spelling));
        (abbreviated || edits <= word.len().max(spelling.len()).div_ceil(3)).then_some((edits, candidate))
    });
    close.min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}
