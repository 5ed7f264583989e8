//! The lines of source that a page may hold. A page gets passed around, and a source file may hold a password.
//!
//! Only the body of a method that ran is given, with its secrets masked. Constants are set in fields' initialisers,
//! constructors and static blocks: the first are left out, and the other two lose their literals and comments.
//! So does any line that cannot be placed in a body, such as a lambda's in a field or a Kotlin property's.

use crate::analysis::source::{Listing, Sources};
use crate::analysis::{Analysis, View};
use crate::model::Method;
use pprof_options::{is_secret, mask_text};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// What is shown of one method in one file.
pub(super) struct Excerpt {
    pub(super) method: usize,
    pub(super) listing: Listing,
    /// By number.
    pub(super) lines: BTreeMap<u32, String>,
}

pub(super) fn excerpts(profile: &Analysis, view: &View) -> Vec<Excerpt> {
    if view.no_source {
        return Vec::new();
    }
    let sources = Sources::new(profile, &view.sources);
    let (mut excerpts, mut written) = (Vec::new(), FxHashMap::default());
    for (index, method) in profile.methods.iter().enumerate().filter(|&(index, _)| profile.rows[index].ran())
    {
        for listing in sources.listings(index as u32) {
            let known = profile.lines(Some(index as u32)).filter(|it| *it.file == listing.file);
            let known: Vec<u32> = known.map(|it| it.line).collect();
            let (lines, is_as_written) = choose(method, &known, &listing);
            for (&number, text) in lines.iter().filter(|_| is_as_written) {
                written.insert((listing.path.clone(), number), text.clone());
            }
            excerpts.push((Excerpt { method: index, listing, lines }, is_as_written));
        }
    }
    // A lambda's lines are in the page anyway, if the method around it ran.
    let completed = |(mut it, is_as_written): (Excerpt, bool)| {
        if let Some((&first, &last)) =
            it.lines.keys().min().zip(it.lines.keys().max()).filter(|_| !is_as_written)
        {
            let known = |number| Some((number, written.get(&(it.listing.path.clone(), number))?.clone()));
            it.lines.extend((first..=last).filter_map(known));
        }
        it
    };
    excerpts.into_iter().map(completed).collect()
}

/// The lines, and whether they are a body as it is written.
fn choose(method: &Method, known: &[u32], listing: &Listing) -> (BTreeMap<u32, String>, bool) {
    let known = || known.iter().copied();
    let is_initialiser = method.name.starts_with('<');
    let text = listing.text.join("\n");
    let line_at = |at: usize| listing.first_line + text[..at].matches('\n').count() as u32;
    let mut lines = BTreeMap::new();
    for body in bodies(&text, method) {
        let numbers = line_at(body.start)..=line_at(body.end);
        if known().any(|line| numbers.contains(&line)) {
            let before = text[..body.start].rsplit('\n').next().unwrap_or_default();
            let after = text[body.end..].split('\n').next().unwrap_or_default();
            let body = if is_initialiser { blanked(&text[body]) } else { masked(&text[body]) };
            let whole = blanked(before) + &body + &blanked(after);
            lines.extend(numbers.zip(whole.split('\n').map(String::from)));
        }
    }
    let is_as_written = !lines.is_empty() && !is_initialiser;
    // In a file that has changed, a line's number may lead anywhere.
    if lines.is_empty() && !is_initialiser && listing.warning.is_none() {
        let line = |number: u32| listing.text.get(number.checked_sub(listing.first_line)? as usize);
        // A line that ends a text block begins inside it.
        let loose = |number| Some((number, blanked(line(number).filter(|it| !it.contains(r#"""""#))?)));
        lines.extend(known().filter_map(loose));
    }
    (lines, is_as_written)
}

/// Each declaration of the method's name, from that name to the brace that ends it.
fn bodies(text: &str, method: &Method) -> Vec<Range<usize>> {
    let opening = match &*method.name {
        "<clinit>" => "static {".into(),
        "<init>" => format!("{}(", method.class.rsplit(['.', '$']).next().unwrap_or_default()),
        name => format!("{name}("),
    };
    let is_declared = |&start: &usize| {
        let before = text[..start].rsplit('\n').next().unwrap_or_default();
        // A class's parameters are followed by all its members.
        let is_class = matches!(
            before.split_whitespace().next_back(),
            Some("class" | "record" | "new" | "extends" | ":")
        );
        let is_code = tokens(&format!("{before}x")).last() == Some((Token::Code, "x"));
        before.chars().next_back().is_none_or(char::is_whitespace) && is_code && !is_class
    };
    let starts = text.match_indices(&opening).map(|(start, _)| start).filter(is_declared);
    starts.filter_map(|start| Some(start..start + body_length(&text[start..])?)).collect()
}

/// `None` for a call, and for a function that is only an expression.
fn body_length(text: &str) -> Option<usize> {
    let (mut length, mut parentheses, mut braces, mut is_assigned) = (0, 0_u32, 0_u32, false);
    for (_, token) in tokens(text) {
        length += token.len();
        let is_in_header = parentheses == 0 && braces == 0;
        match token {
            ";" if is_in_header => return None,
            "\n" if is_in_header && is_assigned => return None,
            "=" if is_in_header => is_assigned = true,
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.checked_sub(1)?,
            "{" => braces += 1,
            "}" if braces == 1 && parentheses == 0 => return Some(length),
            "}" => braces = braces.checked_sub(1)?,
            _ => {}
        }
    }
    (braces > 0).then_some(length)
}

/// The same lines, with `…` for each literal and without comments.
fn blanked(text: &str) -> String {
    let blank = |(kind, token): (Token, &str)| match kind {
        Token::Code => token.into(),
        Token::Literal => "…".to_owned() + &"\n".repeat(token.matches('\n').count()),
        Token::Comment => "\n".repeat(token.matches('\n').count()),
    };
    tokens(text).map(blank).collect()
}

/// The same lines, without the secrets that a command line would lose: in a string, or the whole string where a secret's
/// name leads to it, as in `password = "…"`, `setPassword("…")` and `put("password", "…")`.
fn masked(text: &str) -> String {
    let mut follows_name = false;
    let mask = |(kind, token): (Token, &str)| {
        let is_string = kind == Token::Literal && token.starts_with('"');
        let shown = match kind {
            _ if is_string && follows_name => {
                "\"***\"".to_owned() + &"\n".repeat(token.matches('\n').count())
            }
            _ if is_string || kind == Token::Comment => {
                Vec::from_iter(token.split('\n').map(mask_text)).join("\n")
            }
            _ => token.into(),
        };
        if !token.trim().is_empty() && !["=", "(", ",", ".", "equals"].contains(&token) {
            let name = token.trim_matches('"');
            follows_name =
                name.len() > 1 && !name.contains([' ', '=', ':']) && name != "key" && is_secret(name);
        }
        shown
    };
    tokens(text).map(mask).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Code,
    Literal,
    Comment,
}

fn tokens(mut text: &str) -> impl Iterator<Item = (Token, &str)> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let through =
            |skip: usize, end: &str| text[skip..].find(end).map_or(text.len(), |at| skip + at + end.len());
        let line = text.split('\n').next().unwrap_or_default();
        let (kind, length) = match first {
            '/' if text.starts_with("//") => (Token::Comment, line.len()),
            '/' if text.starts_with("/*") => (Token::Comment, through(2, "*/")),
            '"' | '\'' if text.starts_with(&first.to_string().repeat(3)) => {
                (Token::Literal, through(3, &text[..3]))
            }
            '"' | '\'' => {
                let mut is_escaped = true;
                let ends = |c| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && c == '\\';
                    !was_escaped && c == first
                };
                (Token::Literal, line.find(ends).map_or(line.len(), |at| at + 1))
            }
            _ if first.is_alphanumeric() => {
                let length = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
                let is_number = first.is_ascii_digit() && !matches!(&text[..length], "0" | "1");
                (if is_number { Token::Literal } else { Token::Code }, length)
            }
            _ => (Token::Code, first.len_utf8()),
        };
        let token;
        (token, text) = text.split_at(length);
        Some((kind, token))
    })
}

#[test]
fn a_body_keeps_its_lines_and_loses_its_secrets() {
    let body = r#"f() {
        open("jdbc:mysql://shop:PW@db/orders?password=PW&ssl=1", "orders"); // token=PW
        String dbPassword = "PW", label = "plain";
        settings.put("api.token", "PW");
        if (token.equals("PW")) source.setPassword("""
            PW""");
    }"#;
    let shown = masked(body);
    assert!(!shown.contains("PW") && shown.lines().count() == body.lines().count(), "{shown}");
    assert!(
        ["jdbc:mysql://shop:", "&ssl=1", "\"orders\"", "\"plain\"", "api.token"]
            .iter()
            .all(|it| shown.contains(it)),
        "{shown}"
    );
}
