//! Turns a statement into a text that holds no value, and that is the same for each of its executions.

mod hiding;
mod tokens;

/// A longer text loses its middle: the tables and the conditions are at the end.
const HEAD_CHARS: usize = 1200;
const TAIL_CHARS: usize = 790;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Double quotes enclose a name, and `#` starts no comment.
    Standard,
    /// It may be any, such as MySQL's or SQLite's.
    Any,
}

/// One line, with `?` for each literal, and without comments or the repeats in lists.
pub fn normalised(sql: &str, dialect: Dialect) -> String {
    let text = tokens::tidied(&hiding::without_literals(sql, dialect));
    let head = text.char_indices().nth(HEAD_CHARS).map(|it| it.0);
    match head.zip(text.char_indices().nth_back(TAIL_CHARS).map(|it| it.0)) {
        Some((head, tail)) if head < tail => format!("{} … {}", &text[..head], &text[tail..]),
        _ => text,
    }
}
