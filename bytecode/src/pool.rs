//! The constant pool as it was read (4.4).

use std::borrow::Cow;

use crate::Error;
use crate::bytes::{Reader, u16_at};

pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// Text for a name in a class file's modified UTF-8. What is not valid becomes U+FFFD.
pub fn decode_name(name: &[u8]) -> Cow<'_, str> {
    simd_cesu8::mutf8::decode_lossy(name)
}

#[derive(Debug)]
pub(crate) struct Pool<'a> {
    class_file: &'a [u8],
    /// Where each entry's tag is. Unusable indices have 0.
    offsets: Vec<u32>,
}

impl<'a> Pool<'a> {
    pub fn parse(class_file: &'a [u8], reader: &mut Reader<'a>) -> Result<Self, Error> {
        let count = usize::from(reader.u16()?);
        let mut offsets = Vec::with_capacity(count.min(reader.rest().len()));
        offsets.push(0);
        while offsets.len() < count {
            let offset = reader.offset();
            offsets.push(offset as u32);
            let len = match reader.u8()? {
                tag::UTF8 => usize::from(reader.u16()?),
                tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 2,
                tag::METHOD_HANDLE => 3,
                tag::INTEGER | tag::FLOAT | tag::FIELD..=tag::NAME_AND_TYPE => 4,
                tag::DYNAMIC | tag::INVOKE_DYNAMIC => 4,
                tag::LONG | tag::DOUBLE => {
                    offsets.push(0);
                    8
                }
                _ => return Err(Error::new(offset, "unknown kind of constant")),
            };
            reader.take(len)?;
        }
        if offsets.len() != count {
            return Err(reader.error("constant pool that disagrees with its count"));
        }
        Ok(Self { class_file, offsets })
    }

    pub fn count(&self) -> usize {
        self.offsets.len()
    }

    /// The tag of an entry, and the class file from its contents onwards.
    fn entry(&self, index: u16) -> Option<(u8, &'a [u8])> {
        let offset = *self.offsets.get(usize::from(index)).filter(|offset| **offset != 0)? as usize;
        self.class_file[offset..].split_first().map(|(tag, contents)| (*tag, contents))
    }

    fn contents(&self, index: u16, wanted: u8) -> Option<&'a [u8]> {
        self.entry(index).and_then(|(tag, contents)| (tag == wanted).then_some(contents))
    }

    /// Whether loading this constant resolves something, which can fail.
    pub fn needs_linking(&self, index: u16) -> bool {
        !matches!(self.entry(index), Some((tag::INTEGER..=tag::DOUBLE | tag::STRING, _)))
    }

    pub fn is_dynamic(&self, index: u16) -> bool {
        self.contents(index, tag::DYNAMIC).is_some()
    }

    pub fn field_owner(&self, index: u16) -> Option<u16> {
        self.contents(index, tag::FIELD).map(|field| u16_at(field, 0))
    }

    /// The constants of a field's name and type.
    pub fn field_key(&self, index: u16) -> Option<(u16, u16)> {
        let pair = self.contents(u16_at(self.contents(index, tag::FIELD)?, 2), tag::NAME_AND_TYPE)?;
        Some((u16_at(pair, 0), u16_at(pair, 2)))
    }

    pub fn utf8(&self, index: u16) -> Option<&'a [u8]> {
        let contents = self.contents(index, tag::UTF8)?;
        Some(&contents[2..2 + usize::from(u16_at(contents, 0))])
    }

    /// Reads an index, and returns it with the text that it names.
    pub fn read_utf8(&self, reader: &mut Reader<'_>) -> Result<(u16, &'a [u8]), Error> {
        let offset = reader.offset();
        let index = reader.u16()?;
        let text = self.utf8(index).ok_or_else(|| Error::new(offset, "name that is not a text constant"))?;
        Ok((index, text))
    }

    pub fn class_name(&self, index: u16) -> Option<&'a [u8]> {
        self.utf8(u16_at(self.contents(index, tag::CLASS)?, 0))
    }

    pub fn classes(&self) -> impl Iterator<Item = (u16, &'a [u8])> {
        (1..self.count() as u16).filter_map(|index| Some((index, self.class_name(index)?)))
    }

    pub fn member_name(&self, index: u16) -> Option<&'a [u8]> {
        self.name_and_type(index).map(|(name, _)| name)
    }

    /// The name and descriptor of a field, a method, a call site or a dynamic constant.
    pub fn name_and_type(&self, index: u16) -> Option<(&'a [u8], &'a [u8])> {
        let (tag::FIELD..=tag::INTERFACE_METHOD | tag::DYNAMIC | tag::INVOKE_DYNAMIC, member) =
            self.entry(index)?
        else {
            return None;
        };
        let pair = self.contents(u16_at(member, 2), tag::NAME_AND_TYPE)?;
        Some((self.utf8(u16_at(pair, 0))?, self.utf8(u16_at(pair, 2))?))
    }

    pub fn method_owner(&self, index: u16) -> Option<&'a [u8]> {
        let (tag::METHOD | tag::INTERFACE_METHOD, method) = self.entry(index)? else {
            return None;
        };
        self.class_name(u16_at(method, 0))
    }

    pub fn is_object_constructor(&self, index: u16) -> bool {
        let owner = self.contents(index, tag::METHOD).and_then(|method| self.class_name(u16_at(method, 0)));
        owner == Some(b"java/lang/Object") && self.member_name(index) == Some(b"<init>")
    }
}
