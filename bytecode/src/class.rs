//! The outline of a class file (4.1): enough to find each method's code.

use std::borrow::Cow;

use crate::bytes::Reader;
use crate::descriptor::{self, Types};
use crate::limits::OLDEST_VERSION;
use crate::pool::{Pool, decode_name};
use crate::source_map::SourceMap;
use crate::{Error, annotations};

const MAGIC: u32 = 0xCAFE_BABE;
pub(crate) const ACC_PRIVATE: u16 = 0x0002;
pub(crate) const ACC_STATIC: u16 = 0x0008;
pub(crate) const ACC_FINAL: u16 = 0x0010;
pub(crate) const ACC_SYNCHRONIZED: u16 = 0x0020;
pub(crate) const ACC_BRIDGE: u16 = 0x0040;
pub(crate) const ACC_SYNTHETIC: u16 = 0x1000;
/// A field that must be set before `super()`, as those of a value class are (JEP 539).
const ACC_STRICT_INIT: u16 = 0x0800;
/// From JDK 16, and in JDK 9 to 15.
const INTRINSIC_MARKS: [&[u8]; 2] =
    [b"Ljdk/internal/vm/annotation/IntrinsicCandidate;", b"Ljdk/internal/HotSpotIntrinsicCandidate;"];

/// A class file, borrowed. Parsing reads only as far as its name, so that a filter can reject it cheaply.
#[derive(Debug)]
pub struct Class<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) major_version: u16,
    pub(crate) pool: Pool<'a>,
    pub(crate) pool_end: usize,
    pub(crate) access: u16,
    pub(crate) this_class: u16,
    name: &'a [u8],
    after_name: Reader<'a>,
}

/// A method that has code.
#[derive(Clone, Copy)]
pub(crate) struct Method<'a> {
    pub access: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    /// Where the method starts in the class file.
    pub offset: usize,
    pub code: Attribute<'a>,
    pub is_intrinsic_candidate: bool,
    /// A constructor whose frames before `super()` say which fields are unset. No new frame can go there.
    pub sets_strict_fields: bool,
}

impl<'a> Method<'a> {
    /// The parameter types and the return type.
    pub fn signature(&self) -> Result<(Types<'a>, &'a [u8]), Error> {
        descriptor::split(self.descriptor).ok_or_else(|| Error::new(self.offset + 4, "bad method descriptor"))
    }

    pub fn is_static(&self) -> bool {
        // Before version 51 a class initialiser is static whatever its flags say (2.9.2).
        self.access & ACC_STATIC != 0 || self.name == b"<clinit>"
    }

    pub fn is_bridge(&self) -> bool {
        self.access & ACC_BRIDGE != 0
    }

    pub fn is_synthetic(&self) -> bool {
        self.access & ACC_SYNTHETIC != 0
    }

    pub fn is_constructor(&self) -> bool {
        self.name == b"<init>"
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Attribute<'a> {
    pub name_index: u16,
    pub name: &'a [u8],
    pub body: Reader<'a>,
}

impl<'a> Attribute<'a> {
    /// The name and the length.
    pub const HEADER_LEN: usize = 6;

    pub fn read(reader: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Self, Error> {
        let (name_index, name) = pool.read_utf8(reader)?;
        let len = reader.u32()?;
        Ok(Self { name_index, name, body: reader.section(len as usize)? })
    }
}

impl<'a> Class<'a> {
    /// Accepts version 45 and every later one, as long as it holds no unknown kind of constant.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut reader = Reader::new(bytes);
        if reader.u32()? != MAGIC {
            return Err(Error::new(0, "not a class file: no 0xCAFEBABE"));
        }
        if i32::try_from(bytes.len()).is_err() {
            return Err(Error::new(i32::MAX as usize, "class file that goes on past 2 GB"));
        }
        let _minor_version = reader.u16()?;
        let major_version = reader.u16()?;
        if major_version < OLDEST_VERSION {
            return Err(Error::new(6, "class-file version older than 45"));
        }
        let pool = Pool::parse(bytes, &mut reader)?;
        let pool_end = reader.offset();
        let access = reader.u16()?;
        let this_class = reader.u16()?;
        let name =
            pool.class_name(this_class).ok_or_else(|| Error::new(pool_end + 2, "class with no name"))?;
        Ok(Self { bytes, major_version, pool, pool_end, access, this_class, name, after_name: reader })
    }

    /// The name in internal form (`java/util/Map$Entry`), in modified UTF-8.
    pub fn name(&self) -> &'a [u8] {
        self.name
    }

    pub(crate) fn super_name(&self) -> Option<&'a [u8]> {
        self.pool.class_name(self.after_name.clone().u16().ok()?)
    }

    /// Whether the constant pool has a class entry of this name, given in internal form.
    pub fn mentions(&self, class_name: &[u8]) -> bool {
        self.pool.classes().any(|(_, name)| name == class_name)
    }

    /// The names of its methods that have code, in modified UTF-8.
    pub fn method_names(&self) -> Result<Vec<&'a [u8]>, Error> {
        Ok(self.methods()?.iter().map(|it| it.name).collect())
    }

    /// Its `SourceFile`, and the map in its `SourceDebugExtension` (4.7.10, 4.7.11).
    pub fn source(&self) -> Result<(Option<Cow<'a, str>>, Option<SourceMap>), Error> {
        let [file, extension] = self.attributes([b"SourceFile", b"SourceDebugExtension"])?;
        let file = file.map(|mut it| it.body.u16()).transpose()?;
        let file = file.and_then(|index| self.pool.utf8(index)).map(decode_name);
        let text = extension.map(|it| decode_name(it.body.rest()));
        let map = text.and_then(|text| SourceMap::parse(&text, file.as_deref().unwrap_or_default()));
        Ok((file, map))
    }

    /// The class's own attributes of these names.
    pub(crate) fn attributes<const N: usize>(
        &self,
        names: [&[u8]; N],
    ) -> Result<[Option<Attribute<'a>>; N], Error> {
        let (mut reader, mut found) = (self.at_methods()?, [None; N]);
        for _method in 0..reader.u16()? {
            reader.take(6)?;
            skip_attributes(&mut reader)?;
        }
        for _ in 0..reader.u16()? {
            let attribute = Attribute::read(&mut reader, &self.pool)?;
            names.iter().position(|&it| it == attribute.name).inspect(|&at| found[at] = Some(attribute));
        }
        Ok(found)
    }

    /// A reader that stands at `methods_count`.
    pub(crate) fn at_methods(&self) -> Result<Reader<'a>, Error> {
        self.read_fields(|_| {})
    }

    /// Shows `visit` each field's access flags and the constants of its name and type, and goes on to the methods.
    pub(crate) fn read_fields(&self, mut visit: impl FnMut([u16; 3])) -> Result<Reader<'a>, Error> {
        let mut reader = self.after_name;
        let _super_class = reader.u16()?;
        let interfaces = reader.u16()?;
        reader.take(2 * usize::from(interfaces))?;
        for _field in 0..reader.u16()? {
            visit([reader.u16()?, reader.u16()?, reader.u16()?]);
            skip_attributes(&mut reader)?;
        }
        Ok(reader)
    }

    /// Walks the rest of the file, and returns the methods that have code.
    pub(crate) fn methods(&self) -> Result<Vec<Method<'a>>, Error> {
        let mut has_strict_fields = false;
        let mut reader = self.read_fields(|[access, ..]| {
            has_strict_fields |= access & (ACC_STRICT_INIT | ACC_STATIC) == ACC_STRICT_INIT;
        })?;
        let count = usize::from(reader.u16()?);
        let mut methods = Vec::with_capacity(count.min(reader.rest().len() / 8));
        for _ in 0..count {
            methods.extend(self.read_method(&mut reader, has_strict_fields)?);
        }
        skip_attributes(&mut reader)?;
        Ok(methods)
    }

    fn read_method(
        &self,
        reader: &mut Reader<'a>,
        has_strict_fields: bool,
    ) -> Result<Option<Method<'a>>, Error> {
        let offset = reader.offset();
        let access = reader.u16()?;
        let (_, name) = self.pool.read_utf8(reader)?;
        let (_, descriptor) = self.pool.read_utf8(reader)?;
        let mut code = None;
        let mut is_intrinsic_candidate = false;
        for _ in 0..reader.u16()? {
            let attribute = Attribute::read(reader, &self.pool)?;
            if attribute.name == b"Code" && code.replace(attribute).is_some() {
                return Err(attribute.body.error("second Code attribute"));
            }
            if attribute.name == b"RuntimeVisibleAnnotations" {
                is_intrinsic_candidate = annotations::has_any(attribute.body, &self.pool, &INTRINSIC_MARKS);
            }
        }
        let sets_strict_fields = has_strict_fields && name == b"<init>";
        Ok(code.map(|code| Method {
            access,
            name,
            descriptor,
            offset,
            code,
            is_intrinsic_candidate,
            sets_strict_fields,
        }))
    }
}

pub(crate) fn skip_attributes(reader: &mut Reader<'_>) -> Result<(), Error> {
    for _ in 0..reader.u16()? {
        let _name = reader.u16()?;
        let len = reader.u32()?;
        reader.take(len as usize)?;
    }
    Ok(())
}
