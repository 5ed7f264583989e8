//! A chunk's values, read by its own metadata. Constants are only indexed, and are decoded when they are asked for.

use super::bytes::{Bytes, Fault, NULL_TEXT};
use super::metadata::{Encoding, Field, Type};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// Of structures within structures, and of strings that refer to strings. The JDK needs three.
const MOST_DEPTH: u32 = 12;
/// A constant can be used many times, so the chunk's size does not bound the work, unless this does.
const MOST_READINGS: usize = 200;

#[derive(Clone, Copy, Default)]
pub(super) enum Value<'a> {
    /// The type has no such field.
    #[default]
    Missing,
    Number(u64),
    /// These two have their type's index.
    Constant(u32, u64),
    Here(u32, &'a [u8]),
    Array(&'a [u8]),
}

impl Value<'_> {
    /// The number, or the constant's key.
    #[inline]
    pub fn number(self) -> u64 {
        if let Self::Number(number) | Self::Constant(_, number) = self { number } else { 0 }
    }
}

/// How to read `N` fields of a type: each of its fields, with its place among those, or `N`.
#[derive(Default, PartialEq)]
pub(super) struct Wanted<const N: usize> {
    of: Option<u32>,
    fields: Vec<(Field, usize)>,
}

impl<const N: usize> Wanted<N> {
    pub fn constant(&self, key: u64) -> Value<'static> {
        self.of.map_or(Value::Missing, |of| Value::Constant(of, key))
    }
}

pub(super) struct Chunk<'a> {
    pub types: &'a [Type<'a>],
    pub by_id: FxHashMap<u64, usize>,
    /// By type and key.
    constants: Vec<FxHashMap<u64, &'a [u8]>>,
    bytes_left: Cell<usize>,
}

impl<'a> Chunk<'a> {
    pub fn new(types: &'a [Type<'a>], checkpoints: &[Bytes<'a>], size: usize) -> Result<Self, Fault> {
        let by_id = types.iter().map(|it| it.id).zip(0..).collect();
        let mut chunk = Self {
            types,
            by_id,
            constants: Vec::new(),
            bytes_left: Cell::new(size.saturating_mul(MOST_READINGS)),
        };
        let mut pools = vec![Vec::new(); types.len()];
        for &(mut bytes) in checkpoints {
            // The time, the duration, the distance to the one before, and flags.
            bytes.skip_numbers(3).and_then(|()| bytes.byte())?;
            for _ in 0..bytes.number()? {
                let of = *chunk.by_id.get(&bytes.number()?).ok_or("a constant has an unknown type")?;
                for _ in 0..bytes.number()? {
                    let (key, start) = (bytes.number()?, bytes.0);
                    chunk.skip(of as u32, &mut bytes, 0)?;
                    pools[of].push((key, &start[..start.len() - bytes.0.len()]));
                }
            }
        }
        // Of two with one key, the first counts.
        chunk.constants = pools.into_iter().map(|it| it.into_iter().rev().collect()).collect();
        Ok(chunk)
    }

    /// Each name may be several, with spaces between them.
    pub fn wanted<const N: usize>(&self, of: usize, names: [&str; N]) -> Wanted<N> {
        let place = |field| names.iter().position(|it| it.split(' ').any(|name| name == field)).unwrap_or(N);
        let fields = self.types[of].fields.iter().map(|&(name, field)| (field, place(name)));
        Wanted { of: Some(of as u32), fields: fields.collect() }
    }

    pub fn wanted_of<const N: usize>(&self, name: &str, names: [&str; N]) -> Wanted<N> {
        self.types.iter().position(|it| it.name == name).map(|of| self.wanted(of, names)).unwrap_or_default()
    }

    /// Those of the type's constants.
    pub fn keys<const N: usize>(&self, wanted: &Wanted<N>) -> Vec<u64> {
        wanted.of.iter().flat_map(|&of| self.constants[of as usize].keys().copied()).collect()
    }

    #[inline(always)]
    pub fn read<const N: usize>(
        &self,
        wanted: &Wanted<N>,
        bytes: &mut Bytes<'a>,
    ) -> Result<[Value<'a>; N], Fault> {
        let mut values = [Value::Missing; N];
        for &(field, place) in &wanted.fields {
            let value = match field.encoding {
                _ if field.is_array => self.read_other(field, bytes)?,
                Encoding::Constant => Value::Constant(field.of, bytes.number()?),
                Encoding::Number => Value::Number(bytes.number()?),
                Encoding::Byte => Value::Number(bytes.byte()?.into()),
                _ => self.read_other(field, bytes)?,
            };
            if place < N {
                values[place] = value;
            }
        }
        Ok(values)
    }

    fn read_other(&self, field: Field, bytes: &mut Bytes<'a>) -> Result<Value<'a>, Fault> {
        let start = bytes.0;
        self.skip_field(field, bytes, 0)?;
        let content = &start[..start.len() - bytes.0.len()];
        Ok(if field.is_array { Value::Array(content) } else { Value::Here(field.of, content) })
    }

    /// All are missing if the structure is.
    #[inline]
    pub fn read_value<const N: usize>(
        &self,
        wanted: &Wanted<N>,
        value: Value<'a>,
    ) -> Result<[Value<'a>; N], Fault> {
        match self.bytes(value)? {
            [] => Ok([Value::Missing; N]),
            bytes => self.read(wanted, &mut Bytes(bytes)),
        }
    }

    /// Of a string, or of what only wraps one, as a symbol does. A missing one is empty.
    pub fn text(&self, value: Value<'a>) -> Result<String, Fault> {
        self.text_bytes(value)?.text()
    }

    pub fn text_bytes(&self, mut value: Value<'a>) -> Result<Bytes<'a>, Fault> {
        for _ in 0..MOST_DEPTH {
            let (Value::Constant(of, _) | Value::Here(of, _), mut bytes @ Bytes([_, ..])) =
                (value, Bytes(self.bytes(value)?))
            else {
                break;
            };
            value = match self.types[of as usize] {
                Type { encoding: Encoding::Text, .. } => match bytes.pooled_text()? {
                    Some(key) => Value::Constant(of, key),
                    None => return Ok(bytes),
                },
                Type { ref fields, .. } => match fields[..] {
                    [(_, Field { of, is_array: false, encoding: Encoding::Constant })] => {
                        Value::Constant(of, bytes.number()?)
                    }
                    [(_, Field { of, is_array: false, .. })] => Value::Here(of, bytes.0),
                    _ => break,
                },
            };
        }
        Ok(NULL_TEXT)
    }

    /// Those of a structure or a string. A missing one has none.
    #[inline]
    pub fn bytes(&self, value: Value<'a>) -> Result<&'a [u8], Fault> {
        let bytes = match value {
            Value::Here(_, bytes) => bytes,
            Value::Constant(of, key) => self.constants[of as usize].get(&key).copied().unwrap_or_default(),
            _ => &[],
        };
        self.spend(bytes.len()).map(|()| bytes)
    }

    #[inline]
    pub fn spend(&self, bytes: usize) -> Result<(), Fault> {
        let left = self.bytes_left.get().checked_sub(bytes);
        left.map(|it| self.bytes_left.set(it)).ok_or("its constants stand for far more than it holds")
    }

    /// Each value takes a byte at least, so no count can outlast the bytes.
    fn skip(&self, of: u32, bytes: &mut Bytes, depth: u32) -> Result<(), Fault> {
        let Type { encoding, fields, .. } = &self.types[of as usize];
        match encoding {
            Encoding::Fields if fields.is_empty() || depth > MOST_DEPTH => {
                Err("a type is empty, or contains itself")
            }
            Encoding::Fields => fields.iter().try_for_each(|it| self.skip_field(it.1, bytes, depth + 1)),
            &encoding => self.skip_field(Field { of, encoding, is_array: false }, bytes, depth),
        }
    }

    #[inline(always)]
    fn skip_field(&self, field: Field, bytes: &mut Bytes, depth: u32) -> Result<(), Fault> {
        match field.encoding {
            _ if field.is_array => self.skip_array(Field { is_array: false, ..field }, bytes, depth),
            Encoding::Number | Encoding::Constant => bytes.number().map(drop),
            Encoding::Byte => bytes.byte().map(drop),
            Encoding::Fixed(size) => bytes.take(size.into()).map(drop),
            Encoding::Text => bytes.skip_text(),
            Encoding::Fields => self.skip(field.of, bytes, depth),
        }
    }

    fn skip_array(&self, element: Field, bytes: &mut Bytes, depth: u32) -> Result<(), Fault> {
        let (count, fields) = (bytes.number()?, &self.types[element.of as usize].fields);
        // Most of a recording is stacks, whose frames are all numbers.
        let is_number = |it: &(&str, Field)| {
            !it.1.is_array && matches!(it.1.encoding, Encoding::Number | Encoding::Constant)
        };
        if count > 0
            && element.encoding == Encoding::Fields
            && !fields.is_empty()
            && fields.iter().all(is_number)
        {
            return bytes.skip_numbers(count.saturating_mul(fields.len() as u64));
        }
        (0..count).try_for_each(|_| self.skip_field(element, bytes, depth))
    }
}
