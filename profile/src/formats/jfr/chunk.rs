//! A chunk's values, read by its own metadata. Constants are only indexed, and are decoded when they are asked for.

use super::bytes::{Bytes, Fault, Text};
use super::metadata::{Encoding, Type};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// Of structures within structures, and of strings that refer to strings. The JDK needs three.
const MOST_DEPTH: u32 = 12;
/// A constant can be used many times, so its size does not bound the work. Real files need a tenth of this.
const MOST_READINGS: usize = 200;

#[derive(Clone, Copy, Default)]
pub(super) enum Value<'a> {
    /// The type has no such field.
    #[default]
    Missing,
    Number(u64),
    /// These have their type's index.
    Constant(usize, u64),
    Here(usize, &'a [u8]),
    Array(usize, &'a [u8]),
}

impl Value<'_> {
    /// The number, or the constant's key.
    pub fn number(self) -> u64 {
        if let Self::Number(number) | Self::Constant(_, number) = self { number } else { 0 }
    }
}

/// For each field of a type, its place among `N` wanted ones, or `N`.
pub(super) struct Wanted<const N: usize> {
    of: usize,
    places: Vec<usize>,
}

pub(super) struct Chunk<'a> {
    pub types: &'a [Type<'a>],
    pub by_id: FxHashMap<u64, usize>,
    constants: FxHashMap<(usize, u64), &'a [u8]>,
    bytes_left: Cell<usize>,
}

impl<'a> Chunk<'a> {
    pub fn new(types: &'a [Type<'a>], checkpoints: &[Bytes<'a>], size: usize) -> Result<Self, Fault> {
        let by_id = types.iter().map(|it| it.id).zip(0..).collect();
        let bytes_left = Cell::new(size.saturating_mul(MOST_READINGS));
        let mut chunk = Self { types, by_id, constants: FxHashMap::default(), bytes_left };
        for &(mut bytes) in checkpoints {
            // The time, the duration, the distance to the one before, and flags.
            (0..3).try_for_each(|_| bytes.number().map(drop)).and_then(|()| bytes.byte())?;
            for _ in 0..bytes.number()? {
                let of = *chunk.by_id.get(&bytes.number()?).ok_or("a constant has an unknown type")?;
                for _ in 0..bytes.number()? {
                    let (key, start) = (bytes.number()?, bytes.0);
                    chunk.skip(of, &mut bytes, 0)?;
                    chunk.constants.entry((of, key)).or_insert(&start[..start.len() - bytes.0.len()]);
                }
            }
        }
        Ok(chunk)
    }

    /// Each name may be several, with spaces between them.
    pub fn wanted<const N: usize>(&self, of: usize, names: [&str; N]) -> Wanted<N> {
        let place = |field| names.iter().position(|it| it.split(' ').any(|name| name == field)).unwrap_or(N);
        Wanted { of, places: self.types[of].fields.iter().map(|it| place(it.name)).collect() }
    }

    #[inline]
    pub fn read<const N: usize>(
        &self,
        wanted: &Wanted<N>,
        bytes: &mut Bytes<'a>,
    ) -> Result<[Value<'a>; N], Fault> {
        let mut values = [Value::Missing; N];
        for (field, &place) in self.types[wanted.of].fields.iter().zip(&wanted.places) {
            let start = bytes.0;
            let value = match self.types[field.of].encoding {
                _ if field.is_array => self
                    .skip_array(field.of, field.is_constant, bytes, 0)
                    .map(|()| Value::Array(field.of, start))?,
                _ if field.is_constant => Value::Constant(field.of, bytes.number()?),
                Encoding::Number => Value::Number(bytes.number()?),
                Encoding::Byte => Value::Number(bytes.byte()?.into()),
                _ => {
                    self.skip(field.of, bytes, 0)?;
                    Value::Here(field.of, &start[..start.len() - bytes.0.len()])
                }
            };
            if place < N {
                values[place] = value;
            }
        }
        Ok(values)
    }

    /// All are missing if the structure is.
    pub fn fields<const N: usize>(
        &self,
        value: Value<'a>,
        names: [&str; N],
    ) -> Result<[Value<'a>; N], Fault> {
        match self.find(value)? {
            Some((of, mut bytes)) => self.read(&self.wanted(of, names), &mut bytes),
            None => Ok([Value::Missing; N]),
        }
    }

    /// Of a string, or of what only wraps one, as a symbol does. A missing one is empty.
    pub fn text(&self, mut value: Value<'a>) -> Result<String, Fault> {
        for _ in 0..MOST_DEPTH {
            let Some((of, mut bytes)) = self.find(value)? else { break };
            value = match &self.types[of].fields[..] {
                [only] => self.fields(value, [only.name])?[0],
                _ if self.types[of].encoding != Encoding::Text => break,
                _ => match bytes.text()? {
                    Text::Here(text) => return Ok(text),
                    Text::Pooled(key) => Value::Constant(of, key),
                    Text::Null => break,
                },
            };
        }
        Ok(String::new())
    }

    fn find(&self, value: Value<'a>) -> Result<Option<(usize, Bytes<'a>)>, Fault> {
        let (of, bytes) = match value {
            Value::Here(of, bytes) => (of, Some(bytes)),
            Value::Constant(of, key) => (of, self.constants.get(&(of, key)).copied()),
            _ => return Ok(None),
        };
        self.spend(bytes.map_or(0, <[u8]>::len))?;
        Ok(bytes.map(|it| (of, Bytes(it))))
    }

    fn spend(&self, bytes: usize) -> Result<(), Fault> {
        let left = self
            .bytes_left
            .get()
            .checked_sub(bytes)
            .ok_or("its constants stand for far more than it holds")?;
        self.bytes_left.set(left);
        Ok(())
    }

    /// Each value takes a byte at least, so no count can outlast the bytes.
    fn skip(&self, of: usize, bytes: &mut Bytes, depth: u32) -> Result<(), Fault> {
        let Type { encoding, fields, .. } = &self.types[of];
        match encoding {
            Encoding::Number => bytes.number().map(drop),
            Encoding::Byte => bytes.byte().map(drop),
            Encoding::Fixed(size) => bytes.take((*size).into()).map(drop),
            Encoding::Text => bytes.skip_text(),
            Encoding::Fields if fields.is_empty() || depth > MOST_DEPTH => {
                Err("a type is empty, or contains itself")
            }
            Encoding::Fields => fields.iter().try_for_each(|it| match () {
                _ if it.is_array => self.skip_array(it.of, it.is_constant, bytes, depth + 1),
                _ if it.is_constant => bytes.number().map(drop),
                _ => self.skip(it.of, bytes, depth + 1),
            }),
        }
    }

    fn skip_array(&self, of: usize, are_constants: bool, bytes: &mut Bytes, depth: u32) -> Result<(), Fault> {
        let (count, fields) = (bytes.number()?, &self.types[of].fields);
        // Most of a recording is stacks, whose frames are all numbers.
        let are_numbers = || {
            fields
                .iter()
                .all(|it| !it.is_array && (it.is_constant || self.types[it.of].encoding == Encoding::Number))
        };
        let numbers = if are_constants {
            1
        } else if count > 0 && are_numbers() {
            fields.len()
        } else {
            0
        };
        match numbers {
            0 => (0..count).try_for_each(|_| self.skip(of, bytes, depth)),
            _ => (0..count.saturating_mul(numbers as u64)).try_for_each(|_| bytes.number().map(drop)),
        }
    }
}
