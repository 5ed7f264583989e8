//! Names as a `.counts` file has them: `a.Cart.total(java.util.List, int[]): long`. They read back exactly.

use crate::analysis::baseline::{Role, row};
use crate::model::names::full_signature;
use pprof_options::MethodName;

const PRIMITIVES: [(&str, char); 9] = [
    ("boolean", 'Z'),
    ("byte", 'B'),
    ("char", 'C'),
    ("double", 'D'),
    ("float", 'F'),
    ("int", 'I'),
    ("long", 'J'),
    ("short", 'S'),
    ("void", 'V'),
];

pub(super) fn spell(method: &MethodName) -> String {
    if Role::of_row(method).is_some() {
        return method.name.clone();
    }
    let signature = full_signature(&method.descriptor).filter(|it| {
        let reads_back = !it.ends_with(')') && descriptor(&it[1..]).as_ref() == Some(&method.descriptor);
        reads_back && escaped(it, "") == *it
    });
    let signature = match signature {
        Some(signature) => signature,
        None if method.descriptor.is_empty() => String::new(),
        // What Java cannot spell stays a descriptor.
        None => format!("({})", escaped(&method.descriptor, "():")),
    };
    format!("{}.{}{signature}", escaped(&method.class, "("), escaped(&method.name, "(."))
}

pub(super) fn parse(text: &str) -> Option<MethodName> {
    if Role::of_row(&row(text)).is_some() {
        return Some(row(text));
    }
    let (method, descriptor) = match text.split_once('(') {
        None => (text, String::new()),
        Some((method, rest)) => match rest.strip_suffix(')') {
            Some(raw) => (method, unescaped(raw).filter(|it| !it.is_empty())?),
            None => (method, descriptor(rest)?),
        },
    };
    let (class, name) = method.rsplit_once('.')?;
    Some(MethodName { class: unescaped(class)?, name: unescaped(name)?, descriptor })
}

/// From a signature without its opening parenthesis.
fn descriptor(signature: &str) -> Option<String> {
    let (parameters, returned) = signature.split_once("):")?;
    let parameters = parameters.split(',').filter(|it| !it.trim().is_empty());
    Some(format!("({}){}", parameters.map(field_descriptor).collect::<String>(), field_descriptor(returned)))
}

fn field_descriptor(name: &str) -> String {
    let name = name.trim();
    let element = name.trim_end_matches("[]");
    let dimensions = "[".repeat((name.len() - element.len()) / 2);
    match PRIMITIVES.iter().find(|it| it.0 == element) {
        Some((_, tag)) => format!("{dimensions}{tag}"),
        None => format!("{dimensions}L{};", element.replace('.', "/")),
    }
}

/// Writes as `\u{28}` the `reserved` characters, and what an editor or a terminal would not leave alone.
pub(super) fn escaped(text: &str, reserved: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let at_edge = at == 0 || at + c.len_utf8() == text.len();
        let is_odd = c.is_control() || matches!(c, '\\' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_odd || reserved.contains(c) || at_edge && c.is_whitespace() {
            safe.extend(c.escape_unicode());
        } else {
            safe.push(c);
        }
    }
    safe
}

pub(super) fn unescaped(text: &str) -> Option<String> {
    let mut pieces = text.split('\\');
    let mut plain = pieces.next()?.to_string();
    for piece in pieces {
        let (digits, rest) = piece.strip_prefix("u{")?.split_once('}')?;
        plain.push(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?);
        plain.push_str(rest);
    }
    Some(plain)
}
