//! Masks the secrets in a command line, by their names and by their shapes. Masking twice changes nothing more.

mod names;

pub use names::is_secret;

use names::precedes_secret;
use regex_lite::{Captures, Regex};
use std::sync::LazyLock;

const MASK: &str = "***";

macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}

/// The arguments of a command, without their secrets.
pub fn mask_arguments(arguments: &[impl AsRef<str>]) -> Vec<String> {
    let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
    let mask = |(previous, argument): (&str, &&str)| match argument.split_once('=') {
        _ if precedes_secret(previous) && !is_harmless(argument) && !is_flag_after(previous, argument) => {
            MASK.into()
        }
        _ if regex!("^-[a-z]*c$").is_match(previous) && argument.contains(char::is_whitespace) => {
            mask_script(argument)
        }
        Some((name, value)) if regex!(r"^[\w.\[\]-]+$").is_match(name) && is_secret(name) => {
            format!("{name}={}", if is_harmless(value) { value } else { MASK })
        }
        _ => mask_text(&mask_login(previous, argument)),
    };
    [""].into_iter().chain(arguments.iter().copied()).zip(&arguments).map(mask).collect()
}

/// A JVM's `sun.java.command`, which joins its arguments with spaces and may be cut short. The process's own
/// arguments tell where each ends, unless they came from a file.
pub fn mask_java_command(command: &str, process_arguments: &[String]) -> String {
    let mut tails = (0..process_arguments.len()).map(|start| &process_arguments[start..]);
    let is_command = |tail: &&[String]| {
        !tail[0].is_empty() && command.starts_with(&tail[0]) && tail.join(" ").starts_with(command)
    };
    tails.find(is_command).map_or_else(|| mask_text(command), |tail| mask_arguments(tail).join(" "))
}

/// Text in which a space may be part of a value. So a secret is taken to last until another setting begins.
pub fn mask_text(text: &str) -> String {
    mask_shapes(&mask_named(text))
}

/// Masks each word of a shell's script, and leaves the rest as it was typed.
fn mask_script(script: &str) -> String {
    let word = regex!(r#"(?s)(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|\\.|[^\s;&|])+"#);
    let unquoted = |typed: &str| match shlex::split(typed).as_deref() {
        Some([word]) => word.clone(),
        _ => typed.into(),
    };
    let words: Vec<_> = word.find_iter(script).map(|it| unquoted(it.as_str())).collect();
    let mut pairs = words.iter().zip(mask_arguments(&words));
    let replace = |typed: &Captures| match pairs.next().filter(|(word, masked)| *word != masked) {
        Some((_, masked)) if masked.contains(char::is_whitespace) => format!("'{masked}'"),
        Some((_, masked)) => masked,
        None => typed[0].into(),
    };
    word.replace_all(script, replace).into()
}

/// `curl -u user:password`
fn mask_login(flag: &str, argument: &str) -> String {
    match argument.split_once(':').filter(|_| ["-u", "--user", "--proxy-user"].contains(&flag)) {
        Some((user, _)) if user.parse::<u32>().is_err() => format!("{user}:{MASK}"),
        _ => argument.into(),
    }
}

/// A token may be absent before another flag. A password may start with a dash.
fn is_flag_after(previous: &str, word: &str) -> bool {
    let is_password = regex!("(?i)(pass|pwd|secret)").is_match(previous);
    is_flag(word) && !(is_password && regex!(r"^-(X[^m]|[a-z]{3}$)").is_match(word) && word != "-jar")
}

fn is_flag(word: &str) -> bool {
    regex!(r"^(--[a-z][a-z.-]*(=|\s|$)|-[a-z]{1,3}(\s|$)|-jar\b|-D[\w.-]+=|-X)").is_match(word)
}

/// Values that only turn something on or off, or set a logger's level.
fn is_harmless(value: &str) -> bool {
    regex!("(?i)^(|true|false|yes|no|on|off|none|trace|debug|info|warn|error)$").is_match(value)
}

/// `name=value`, `"name": value`, `Name: value` and `--name value`, anywhere in the text.
fn mask_named(text: &str) -> String {
    let setting = regex!(
        r#"(?x) ([\w.-]+) (?: (?<equals> \]?\s*= | %3[Dd] | :\s+ ) | (?<json> \\*["']\s*[:=]\s* ) | (?<colon> : ) | \s+ )"#
    );
    let (mut masked, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(found) = setting.captures_at(text, at) {
        let (name, whole) = (&found[1], found.get(0).expect("the whole match"));
        let (has, rest) = (|group| found.name(group).is_some(), &text[whole.end()..]);
        at = whole.end();
        let has_secret = match () {
            // A colon also joins Maven's goals, and a host to its port.
            _ if has("colon") => regex!("(?i)^-|(password|pwd|secret)$").is_match(name) && is_secret(name),
            _ if has("equals") || has("json") => is_secret(name),
            _ => precedes_secret(name) && !is_flag(rest),
        };
        let is_empty = || whole.as_str() == format!("{name}=") && regex!(r"^\s+(-|[\w.]+=)").is_match(rest);
        if !has_secret || is_empty() {
            continue;
        }
        let is_in_list =
            !name.starts_with('-') && text[..whole.start()].ends_with(|c: char| !c.is_whitespace());
        let end = match () {
            _ if has("json") => regex!(r"[,}\]\s]"),
            _ if is_in_list => regex!(r#"[&;,]\s*[\w.]+( \w+)?=|;?$|\s+-|["'](\s|$)"#),
            _ => regex!(r#"\s+(--?[A-Za-z]|[\w.]+=)|["'](\s|$)"#),
        };
        let (start, end) = extent_of_value(rest, end);
        if !is_harmless(&rest[start..end]) {
            masked += &text[copied..at + start];
            masked += MASK;
            copied = at + end;
        }
        at += end;
    }
    masked + &text[copied..]
}

/// Where the value lies that `text` begins with, without its quotes. Without quotes or brackets, it lasts until `end`.
fn extent_of_value(text: &str, end: &Regex) -> (usize, usize) {
    let value = text.trim_start();
    let start = text.len() - value.len();
    let first = regex!(r#"^([\w*]+)(?:$|[\s"'\\&;,}\]])"#).captures(value);
    if let Some(first) = first.filter(|first| &first[1] == MASK || is_harmless(&first[1])) {
        return (start, start + first[1].len());
    }
    let Some(quote) = regex!(r#"^\\*["']"#).find(value).map(|it| it.as_str()) else {
        let length = bracketed(value).unwrap_or(0);
        return (start, end.find_at(text, start + length).map_or(text.len(), |it| it.start()));
    };
    let start = start + quote.len();
    // A quote that is escaped, or doubled as in SQL, is part of the value.
    let closes = |&at: &usize| {
        !text[..at].ends_with('\\')
            && !text[at + quote.len()..].starts_with(|c: char| c.is_alphanumeric() || quote.contains(c))
    };
    (start, text[start..].match_indices(quote).map(|(at, _)| start + at).find(closes).unwrap_or(text.len()))
}

/// The length of the object or list that `text` begins with.
fn bracketed(text: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |c| {
        depth += i32::from("{[".contains(c)) - i32::from("}]".contains(c));
        depth == 0
    };
    text.starts_with(['{', '[']).then(|| text.find(closes).map_or(text.len(), |at| at + 1))
}

fn mask_shapes(text: &str) -> String {
    // In each, group 1 is the secret, and a match without it is a harmless look-alike.
    let shapes = [
        regex!(
            r"://[\w.-]*:\d+[/?;,\s]|://[^\s/:@;?\[]*:([^\s@]*(?:@[^\s@?;,]*)*|[^\s@]+(?: [^\s@-][^\s@]*){1,4})@"
        ),
        regex!(r"://([\w-]{20,})@"),
        regex!(r#"(?i)oracle:\w+:[^\s/@:]+/("[^"]*"|\S+)@"#),
        regex!(
            r#"(?:^|[\s="'])(?:\S+@(?:sha256:|[ja]ar\b|\dx\.)|\d+:|jdbc:|mailto:|exec:\w+@|[\w-]+/[\w.-]+@v?\d+(?:/|\s|$)|[\w.$#-]+[:/]("[^"]*"|[^\s@/:][^\s@/]*)@[\w(/])"#
        ),
        regex!(r"\bBasic [a-z]+\b|\b(?:[Bb]earer(?:\s+|%20)|Basic )([\w.~+/=-]{8,})"),
        regex!(r"(?i)<[\w.-]*(?:password|passphrase|secret|token|apikey)>([^<]+)</"),
        regex!(r"(?s)-----BEGIN[A-Z ]* PRIVATE KEY-----(.+?)(?:-----END|$)"),
        regex!(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)"),
        // JSON web tokens, and the prefixes that issuers give their tokens so that scanners can find them.
        regex!(
            r"(?x) \b( eyJ[\w-]{8,}\.[\w.-]+ | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | (?:SG|hv[sb]|ya29)\.[\w.-]{20,}
            | (?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test|whsec|npm|hf|sq[pau]|dckr_pat)_\w{16,}
            | (?:glpat|xox[abeprs]|xapp|sk|pypi)-[\w-]{20,} )"
        ),
    ];
    let mask = |found: &Captures| match (found.get(0), found.get(1)) {
        (Some(whole), Some(secret)) => {
            let (before, after) = (secret.start() - whole.start(), secret.end() - whole.start());
            format!("{}{MASK}{}", &found[0][..before], &found[0][after..])
        }
        _ => found[0].into(),
    };
    shapes.iter().fold(text.into(), |text, shape| shape.replace_all(&text, mask).into())
}
