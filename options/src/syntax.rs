//! How option text is cut into values, and how a value holds a character that would cut it.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

/// The `key` or `key=value` items, with values still escaped.
pub(crate) fn items(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(|item| match item.split_once('=') {
        Some((key, value)) => (key.trim_end(), Some(value.trim_start())),
        None => (item, None),
    })
}

/// The values of a list. The `::` of `a.Main::run` does not cut.
pub(crate) fn list(value: &str) -> Vec<String> {
    let value = value.replace("::", "%3A%3A");
    value.split([':', ';']).map(str::trim).filter(|part| !part.is_empty()).map(unescape).collect()
}

/// Writes `value` so that it reads back as one value, and needs no quoting in `JAVA_TOOL_OPTIONS`.
pub fn escape(value: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in value.char_indices() {
        let special = match c {
            '%' => !matches!(value.as_bytes().get(at + 1), None | Some(b'p' | b't')),
            _ => c.is_whitespace() || c.is_control() || ",:;=\"'".contains(c),
        };
        if special {
            escaped.extend(c.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Turns `%2C` into a comma, and so on. `%%`, `%p` and `%t` are left for [`expand_file`].
pub(crate) fn unescape(value: &str) -> String {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (mut bytes, mut rest) = (Vec::new(), value.as_bytes());
    while let Some(&first) = rest.first() {
        let coded = match rest {
            [b'%', high, low, ..] => digit(*high).zip(digit(*low)),
            _ => None,
        };
        let length = if let Some((high, low)) = coded {
            bytes.push((high * 16 + low) as u8);
            3
        } else {
            let length = if rest.starts_with(b"%%") { 2 } else { 1 };
            bytes.extend(std::iter::repeat_n(first, length));
            length
        };
        rest = &rest[length..];
    }
    String::from_utf8(bytes).unwrap_or_else(|_| value.to_string())
}

/// Fills in `%p` (the pid), `%t` (the start time in UTC, as `20260131-235959`) and `%%` (a per cent sign).
pub fn expand_file(pattern: &str, pid: u32, started_unix_ms: u64) -> PathBuf {
    let (pid, time) =
        (pid.to_string(), time_in_utc(started_unix_ms).replace(['-', ':'], "").replace(' ', "-"));
    let parts: Vec<_> =
        pattern.split("%%").map(|part| part.replace("%p", &pid).replace("%t", &time)).collect();
    parts.join("%").into()
}

/// Whether the time changes the file's name, and leaves its directory as it is.
pub(crate) fn names_each_period(pattern: &str) -> bool {
    let [one, other] = [0, 1000].map(|unix_ms| expand_file(pattern, 0, unix_ms));
    one != other && one.parent() == other.parent()
}

/// `2026-01-31 23:59:59`
pub fn time_in_utc(unix_ms: u64) -> String {
    const END_OF_9999: u64 = 253_402_300_799;
    let time = UNIX_EPOCH + Duration::from_secs((unix_ms / 1000).min(END_OF_9999));
    humantime::format_rfc3339_seconds(time).to_string().replace('Z', "").replace('T', " ")
}
