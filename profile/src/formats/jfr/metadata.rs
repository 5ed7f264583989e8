//! A chunk's types. They come as a tree of elements with attributes, like XML's.

use super::bytes::{Bytes, Fault, Text};
use rustc_hash::FxHashMap;

/// The JDK's has about 100 KB.
const MOST_BYTES: usize = 8 << 20;
/// The root, `metadata`, a class, a field and an annotation make five.
const MOST_DEPTH: usize = 16;

pub(super) struct Type<'a> {
    pub id: u64,
    pub name: &'a str,
    pub encoding: Encoding,
    pub fields: Vec<Field<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Number,
    Byte,
    /// A float or a double, of this many bytes.
    Fixed(u8),
    Text,
    Fields,
}

pub(super) struct Field<'a> {
    pub name: &'a str,
    /// An index among the types.
    pub of: usize,
    pub is_array: bool,
    pub is_constant: bool,
}

/// The strings that the elements refer to, and the elements.
pub(super) fn strings(mut event: Bytes<'_>) -> Result<(Vec<String>, Bytes<'_>), Fault> {
    if event.0.len() > MOST_BYTES {
        return Err("its metadata is larger than 8 MiB");
    }
    // The time, the duration and the id.
    (0..3).try_for_each(|_| event.number().map(drop))?;
    let count = event.number()?;
    let text = |_| Ok(if let Text::Here(text) = event.text()? { text } else { String::new() });
    Ok(((0..count).map(text).collect::<Result<_, Fault>>()?, event))
}

pub(super) fn types<'a>(strings: &'a [String], mut elements: Bytes) -> Result<Vec<Type<'a>>, Fault> {
    let mut types = Vec::new();
    element(strings, &mut elements, &mut types, 0)?;
    let indexes: FxHashMap<usize, usize> = types.iter().map(|it| it.id as usize).zip(0..).collect();
    for field in types.iter_mut().flat_map(|it| &mut it.fields) {
        field.of = *indexes.get(&field.of).ok_or("a field has an unknown type")?;
    }
    Ok(types)
}

fn element<'a>(
    strings: &'a [String],
    bytes: &mut Bytes,
    types: &mut Vec<Type<'a>>,
    depth: usize,
) -> Result<(), Fault> {
    const BAD: Fault = "its metadata is malformed";
    let string = |bytes: &mut Bytes| strings.get(bytes.number()? as usize).map(String::as_str).ok_or(BAD);
    let (tag, mut name, mut id, mut is_array, mut is_constant) = (string(bytes)?, "", None, false, false);
    for _ in 0..bytes.number()? {
        match (string(bytes)?, string(bytes)?) {
            ("name", value) => name = value,
            ("id" | "class", value) if value.len() <= 20 => id = value.parse::<u64>().ok(),
            ("dimension", value) => is_array = value != "0",
            ("constantPool", value) => is_constant = value != "false",
            _ => {}
        }
    }
    if tag == "class" {
        let encoding = match name {
            "char" | "short" | "int" | "long" => Encoding::Number,
            "boolean" | "byte" => Encoding::Byte,
            "float" => Encoding::Fixed(4),
            "double" => Encoding::Fixed(8),
            "java.lang.String" => Encoding::Text,
            _ => Encoding::Fields,
        };
        types.push(Type { id: id.ok_or(BAD)?, name, encoding, fields: Vec::new() });
    } else if tag == "field" {
        types.last_mut().ok_or(BAD)?.fields.push(Field {
            name,
            of: id.ok_or(BAD)? as usize,
            is_array,
            is_constant,
        });
    }
    (0..bytes.number()?).try_for_each(|_| {
        if depth < MOST_DEPTH { element(strings, bytes, types, depth + 1) } else { Err(BAD) }
    })
}
