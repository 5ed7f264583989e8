//! The rest of the work on a statement whose strings and numbers are gone: values without quotes, lists and spaces.

use super::hiding::is_in_word;

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    follows_space: bool,
}

/// What follows an opening bracket, by indexes of tokens.
struct List {
    start: usize,
    /// Where its first item ends, and where the present one starts.
    first_end: Option<usize>,
    item: usize,
}

impl Token<'_> {
    /// `words` has `|` between them.
    fn is(&self, words: &str) -> bool {
        words.split('|').any(|it| it.eq_ignore_ascii_case(self.text))
    }
}

pub(super) fn tidied(text: &str) -> String {
    let (mut kept, mut lists, mut statement) = (Vec::<Token>::new(), Vec::<List>::new(), 0);
    for mut token in tokens(text) {
        let follows = |back: usize, words| kept.len().checked_sub(back).is_some_and(|it| kept[it].is(words));
        if starts_bare_value(&kept[statement.min(kept.len())..], token, lists.is_empty()) {
            kept.extend([token, Token { text: "?", follows_space: true }]);
            break;
        }
        if token.is("true|false|null") && !follows(1, "is|not") {
            token.text = "?";
        }
        if token.text == "?" && follows(1, "-|+") && follows(2, "(|[|,|=|<|>|and|between|then|else|select") {
            token.follows_space = kept.pop().is_some_and(|sign| sign.follows_space);
        }
        match (token.text, lists.last_mut()) {
            ("(" | "[", _) => {
                lists.push(List { start: kept.len() + 1, first_end: None, item: kept.len() + 1 })
            }
            ("," | ")" | "]", Some(list)) => list.end_item(&mut kept),
            (";", None) => statement = kept.len() + 1,
            _ => {}
        }
        kept.push(token);
        if let Some(list) = lists.pop_if(|_| token.is(")|]")) {
            drop_repeated_row(&mut kept, list.start - 1);
        }
    }
    let spaced = kept.iter().flat_map(|it| [if it.follows_space { " " } else { "" }, it.text]);
    spaced.collect::<String>().trim_start().into()
}

fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let start = rest.trim_start_matches(|it: char| it.is_whitespace() || it.is_control());
        let word = start.find(|it| !is_in_word(it)).unwrap_or(start.len());
        let (text, after) = start.split_at(word.max(start.chars().next()?.len_utf8()));
        Some(Token { text, follows_space: std::mem::replace(&mut rest, after).len() > start.len() })
    })
}

/// Whether what follows may be a password, a setting or data without quotes.
fn starts_bare_value(statement: &[Token], token: Token, is_outermost: bool) -> bool {
    let Some(verb) = statement.iter().take(8).find(|it| it.text.starts_with(is_in_word)) else {
        return false;
    };
    match () {
        _ if verb.is("set|pragma") => token.is("=|to|(|password"),
        _ if verb.is("insert|copy") => {
            is_outermost && token.is("format|stdin") && !statement.iter().any(|it| it.is("select"))
        }
        _ if verb.is("select|update|delete|merge|with") => false,
        _ if verb.is("attach") => token.is("key"),
        // A column may have such a name.
        _ => {
            token.is("identified")
                || token.is("password|secret")
                    && !statement.iter().take(5).any(|it| it.is("table|index|view"))
        }
    }
}

impl List {
    /// In `in (…)` and `array[…]`, an item that is like the first is dropped, with its comma.
    fn end_item(&mut self, kept: &mut Vec<Token>) {
        let folds = self.start >= 2 && kept[self.start - 2].is("in|array");
        let first = self.start..*self.first_end.get_or_insert(kept.len());
        if folds && self.item > self.start && are_alike(&kept[first], &kept[self.item..]) {
            kept.truncate(self.item - 1);
        }
        self.item = kept.len() + 1;
    }
}

/// The same for the rows after `values`. The last one starts at `row`.
fn drop_repeated_row(kept: &mut Vec<Token>, row: usize) {
    let Some(keyword) = (2 * row).checked_sub(kept.len() + 2) else { return };
    if kept[keyword].is("values|value")
        && kept[row - 1].text == ","
        && are_alike(&kept[keyword + 1..row - 1], &kept[row..])
    {
        kept.truncate(row - 1);
    }
}

fn are_alike(one: &[Token], other: &[Token]) -> bool {
    one.iter().map(|it| it.text).eq(other.iter().map(|it| it.text))
}
