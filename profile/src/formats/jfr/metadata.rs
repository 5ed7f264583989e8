//! A chunk's types. They come as a tree of elements with attributes, like XML's.

use super::bytes::{Bytes, Fault};
use rustc_hash::FxHashMap;

/// The JDK's has about 100 KB.
const MOST_BYTES: usize = 8 << 20;
/// The root, `metadata`, a class, a field and an annotation make five.
const MOST_DEPTH: usize = 16;

pub(super) struct Type<'a> {
    pub id: u64,
    pub name: &'a str,
    pub encoding: Encoding,
    pub fields: Vec<(&'a str, Field)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Number,
    Byte,
    /// A float or a double, of this many bytes.
    Fixed(u8),
    Text,
    Fields,
    /// A field that holds a key.
    Constant,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Field {
    /// An index among the types.
    pub of: u32,
    pub encoding: Encoding,
    pub is_array: bool,
}

/// The strings that the elements refer to, and the elements.
pub(super) fn strings(mut event: Bytes<'_>) -> Result<(Vec<String>, Bytes<'_>), Fault> {
    if event.0.len() > MOST_BYTES {
        return Err("its metadata is larger than 8 MiB");
    }
    // The time, the duration and the id.
    event.skip_numbers(3)?;
    Ok(((0..event.number()?).map(|_| event.text()).collect::<Result<_, _>>()?, event))
}

pub(super) fn types<'a>(strings: &'a [String], mut elements: Bytes) -> Result<Vec<Type<'a>>, Fault> {
    let mut types = Vec::new();
    element(strings, &mut elements, &mut types, 0)?;
    let by_id: FxHashMap<u32, _> =
        types.iter().zip(0..).map(|(it, index)| (it.id as u32, (index, it.encoding))).collect();
    for (_, field) in types.iter_mut().flat_map(|it| &mut it.fields) {
        let &(of, encoding) = by_id.get(&field.of).ok_or("a field has an unknown type")?;
        *field = Field {
            of,
            encoding: if field.encoding == Encoding::Constant { field.encoding } else { encoding },
            ..*field
        };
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
        // Until all types are known, `of` is an id.
        let encoding = if is_constant { Encoding::Constant } else { Encoding::Fields };
        types
            .last_mut()
            .ok_or(BAD)?
            .fields
            .push((name, Field { of: id.ok_or(BAD)? as u32, encoding, is_array }));
    }
    (0..bytes.number()?).try_for_each(|_| {
        if depth < MOST_DEPTH { element(strings, bytes, types, depth + 1) } else { Err(BAD) }
    })
}
