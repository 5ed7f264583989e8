//! Takes the literals and comments out of a statement.
//!
//! Where they end depends on the database and its settings. A tokenizer would have to guess, so this follows every
//! reading at once, and hides what any of them takes for a literal or a comment.

use super::Dialect;
use Piece::{Code, Comment, Literal};

/// The readings may go over the text this many times. What is left then is hidden.
const MOST_PASSES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Code,
    Comment,
    Literal,
}

pub(super) fn without_literals(sql: &str, dialect: Dialect) -> String {
    let (mut pieces, mut is_start) = (vec![Code; sql.len()], vec![false; sql.len() + 1]);
    let (mut readings, mut work) = (Vec::new(), 0);
    for (at, _) in sql.char_indices() {
        if work > MOST_PASSES * sql.len() {
            pieces[at..].fill(Literal);
            break;
        } else if at == 0 || is_start[at] {
            read(sql.split_at(at), dialect, &mut readings);
        }
        for (piece, length) in readings.drain(..) {
            pieces[at..at + length].iter_mut().for_each(|it| *it = piece.max(*it));
            (is_start[at + length], work) = (true, work + length);
        }
    }
    let mut text = String::with_capacity(sql.len());
    for (at, character) in sql.char_indices() {
        match pieces[at] {
            Code => text.push(character),
            piece if at > 0 && pieces[at - 1] == piece => {}
            Comment => text.push(' '),
            Literal => text.push('?'),
        }
    }
    text
}

/// Adds what may start `rest`, with its length in bytes. What is never closed lasts to the end.
fn read((before, rest): (&str, &str), dialect: Dialect, readings: &mut Vec<(Piece, usize)>) {
    let (all, is_standard) = (rest.len(), dialect == Dialect::Standard);
    let through = |from: usize, end: &str| rest[from..].find(end).map_or(all, |at| from + at + end.len());
    let line = || [rest.find('\n'), rest.find(['\n', '\r'])].map(|it| (Comment, it.unwrap_or(all)));
    let mut add = |more: &[(Piece, usize)]| readings.extend(more);
    match rest.as_bytes() {
        [b'\'', b'\\', b'\'', ..]
            if is_standard
                && last_word(before).eq_ignore_ascii_case("escape")
                && !rest[3..].starts_with('\'') =>
        {
            add(&[(Literal, 3)])
        }
        [quote @ (b'\'' | b'"'), ..] => {
            let [plain, escaped] = [false, true].map(|backslashes| quoted(rest.as_bytes(), backslashes));
            let is_name = *quote == b'"'
                && plain == escaped
                && plain.is_some_and(|it| is_name(before, &rest[it..], dialect));
            add(&[plain, escaped].map(|it| (if is_name { Code } else { Literal }, it.unwrap_or(all))));
            // BigQuery's '''it's'''
            if !is_standard && rest.bytes().take_while(|it| it == quote).count() == 3 {
                add(&[(Literal, through(3, &rest[..3]))]);
            }
            // Oracle's q'[it's]'
            if let Some(open) = rest[1..].chars().next().filter(|_| before.ends_with(['q', 'Q'])) {
                let close = "([{<".find(open).map_or(open, |it| char::from(b")]}>"[it]));
                add(&[(Literal, through(1 + open.len_utf8(), &format!("{close}'")))]);
            }
        }
        [b'$', b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] | [b'0'..=b'9', ..] => {
            add(&[(Literal, number(rest))])
        }
        [b'$', ..] => {
            let tag = 1 + rest[1..].find(|it: char| it.is_ascii() && !is_in_word(it)).unwrap_or(all - 1);
            let opens = rest[tag..].starts_with('$');
            if opens {
                add(&[(Literal, through(tag + 1, &rest[..=tag]))]);
            }
            // A name may have dollars too.
            if !opens || !is_standard && tag > 1 || before.ends_with(is_in_word) {
                add(&[(Code, 1)]);
            }
        }
        [b'-', b'-', b' ', ..] => add(&line()),
        [b'-', b'-', ..] | [b'/', b'/', ..] | [b'#', ..] if !(is_standard && rest.starts_with('#')) => {
            add(&line());
            add(&[(Code, 1)]);
        }
        [b'/', b'*', after @ ..] => {
            add(&[(Comment, through(2, "*/")), (Comment, nested_comment(rest.as_bytes()))]);
            // MySQL reads the strings in these.
            if matches!(after, [b'!' | b'+', ..] | [b'M', b'!', ..]) {
                add(&[(Code, 2)]);
            }
        }
        // A name, or an array or operator.
        [open @ (b'[' | b'`'), ..] => {
            add(&[(Code, 1), (Code, through(1, if *open == b'[' { "]" } else { "`" }))])
        }
        _ => {
            let word = rest.find(|it| !is_in_word(it)).unwrap_or(all);
            let prefixes = ["b", "e", "n", "nq", "q", "r", "x"];
            let is_prefix = rest[word..].starts_with('\'')
                && (rest.starts_with('_')
                    || prefixes.iter().any(|it| it.eq_ignore_ascii_case(&rest[..word])));
            add(&[(
                if is_prefix { Literal } else { Code },
                word.max(rest.chars().next().map_or(1, char::len_utf8)),
            )]);
        }
    }
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn last_word(text: &str) -> &str {
    let text = text.trim_end();
    &text[text.trim_end_matches(is_in_word).len()..]
}

/// Whether the double quotes between these two enclose a name. Even where they must, a person may mean a string.
fn is_name(before: &str, after: &str, dialect: Dialect) -> bool {
    let follows = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(last_word(before)));
    let is_compared = before.trim_end().ends_with(['=', '<', '>']) || follows(&["like"]);
    // Not `trim(x from "…")` or `is distinct from "…"`.
    let is_table = || {
        let mut words = before.rsplit(|it: char| !is_in_word(it)).take(100);
        !words.any(|word| {
            ["distinct", "trim", "substr", "substring", "extract"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word))
        })
    };
    before.ends_with('.')
        || after.starts_with('.')
        || follows(&["into", "update", "join", "table"])
        || if dialect == Dialect::Standard { !is_compared } else { follows(&["from"]) && is_table() }
}

/// The length of what the first byte encloses, in which it is written twice or follows a backslash.
fn quoted(text: &[u8], backslashes: bool) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match *text.get(at)? {
            b'\\' if backslashes => 2,
            byte if byte != text[0] => 1,
            _ if text.get(at + 1) == Some(&text[0]) => 2,
            _ => return Some(at + 1),
        };
    }
}

fn nested_comment(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        (at, depth) = match text[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

/// `0x1F`, `1_000`, `.5e-3`, `10L`, `$1`
fn number(text: &str) -> usize {
    let goes_on = |pair: &[u8]| match pair {
        [b'e' | b'E', b'+' | b'-', next, ..] => next.is_ascii_digit(),
        [_, next, ..] => next.is_ascii_alphanumeric() || matches!(next, b'.' | b'_'),
        _ => false,
    };
    (0..text.len()).take_while(|&at| goes_on(&text.as_bytes()[at..])).count() + 1
}
