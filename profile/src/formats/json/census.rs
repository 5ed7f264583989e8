//! Adds up the memory that a stored profile would take, before any of it is built.
//!
//! It goes by the JSON's shape, so it also covers a list that the model gains later.

use crate::model::limits::{LIST_BYTES_FOR_EACH, MAX_LIST_BYTES, METHODS};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// The most fields of an entry that is stored as an array.
const TUPLE_FIELDS: usize = 8;

/// Less than the keys that we write for each method.
const METHOD_TEXT_BYTES: usize = 80;

/// The error is the limit that was passed. Faulty JSON is left for the reader to describe.
pub(super) fn check(text: &str) -> Result<(), String> {
    let mut totals = Totals { text_bytes: text.len(), ..Totals::default() };
    let _ = Value { totals: &mut totals, key: Key::Other, arrays: 0 }
        .deserialize(&mut serde_json::Deserializer::from_str(text));
    totals.check()
}

#[derive(Default)]
struct Totals {
    methods: usize,
    bytes: usize,
    text_bytes: usize,
}

impl Totals {
    fn check(&self) -> Result<(), String> {
        METHODS.check_in(self.methods, self.text_bytes, METHOD_TEXT_BYTES)?;
        match self.bytes <= MAX_LIST_BYTES.max(self.text_bytes * LIST_BYTES_FOR_EACH) {
            true => Ok(()),
            false => {
                Err("its lists would take more than 1 GiB of memory, the most that a file of its size may"
                    .into())
            }
        }
    }

    fn add<E: de::Error>(&mut self, key: Key) -> Result<(), E> {
        self.methods += usize::from(key == Key::Methods);
        self.bytes += key.entry_bytes();
        self.check().map_err(E::custom)
    }
}

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Key {
    /// The helpers' profile could be stored as an array, with its methods under no key.
    #[serde(alias = "helpers")]
    Methods,
    Slices,
    Calls,
    Bytecodes,
    Counts,
    #[serde(other)]
    Other,
}

impl Key {
    /// What an entry of the list takes, with room for the list's growth and for the writers' indexes.
    fn entry_bytes(self) -> usize {
        match self {
            Self::Methods => 512,
            Self::Other => 128,
            Self::Slices | Self::Calls | Self::Bytecodes => 32,
            Self::Counts => 16,
        }
    }
}

/// A value that lies `arrays` arrays deep under `key`.
struct Value<'a> {
    totals: &'a mut Totals,
    key: Key,
    arrays: u32,
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! pass_over {
    ($($visit:ident($($type:ty)?)),+) => {$(
        fn $visit<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        }
    )+};
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON")
    }

    pass_over!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key()? {
            fields.next_value_seed(Value { totals: self.totals, key, arrays: 0 })?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (totals, key, arrays) = (self.totals, self.key, self.arrays + 1);
        // An array in a list is one entry, whose fields are paid for.
        let mut paid_for = if arrays == 2 { TUPLE_FIELDS } else { 0 };
        while entries.next_element_seed(Value { totals, key, arrays })?.is_some() {
            if paid_for > 0 { paid_for -= 1 } else { totals.add(key)? }
        }
        Ok(())
    }
}
