//! What a class declares, without its code: its supertypes and its methods.

use crate::bytes::Reader;
use crate::class::{ACC_BRIDGE, ACC_FINAL, ACC_PRIVATE, ACC_STATIC, ACC_SYNTHETIC, Class, skip_attributes};
use crate::pool::Pool;
use crate::{Error, decode_name, descriptor};

const ACC_INTERFACE: u16 = 0x0200;
const ACC_ABSTRACT: u16 = 0x0400;

/// Its names of types have dots, as in `java.util.Map$Entry`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub name: String,
    pub is_interface: bool,
    /// The superclass, then the interfaces.
    pub supertypes: Vec<String>,
    pub methods: Vec<Member>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Member {
    pub access: u16,
    pub name: String,
    pub descriptor: String,
}

impl Member {
    pub fn is_abstract(&self) -> bool {
        self.access & ACC_ABSTRACT != 0
    }

    pub fn is_final(&self) -> bool {
        self.access & ACC_FINAL != 0
    }

    pub fn is_bridge(&self) -> bool {
        self.access & ACC_BRIDGE != 0
    }

    /// Made by the compiler, as a bridge or a lambda's body is.
    pub fn is_synthetic(&self) -> bool {
        self.access & ACC_SYNTHETIC != 0
    }

    /// Whether it can override and be overridden.
    pub fn is_virtual(&self) -> bool {
        self.access & (ACC_PRIVATE | ACC_STATIC) == 0 && !self.name.starts_with('<')
    }

    /// Whether one of the two may override the other. Generics let the classes of their parameters differ.
    pub fn is_like(&self, other: &Member) -> bool {
        fn shape(member: &Member) -> Option<impl Iterator<Item = u8>> {
            let (parameters, _) = descriptor::split(member.descriptor.as_bytes())?;
            Some(parameters.map(|it| if it[0] == b'[' { b'L' } else { it[0] }))
        }
        let are_virtual = self.name == other.name && self.is_virtual() && other.is_virtual();
        are_virtual && shape(self).zip(shape(other)).is_some_and(|(one, other)| one.eq(other))
    }
}

impl Class<'_> {
    pub fn outline(&self) -> Result<Outline, Error> {
        let mut reader = Reader::new(self.bytes);
        reader.take(self.pool_end)?;
        let is_interface = reader.u16()? & ACC_INTERFACE != 0;
        let _this_class = reader.u16()?;
        let mut supertypes = vec![reader.u16()?];
        for _ in 0..reader.u16()? {
            supertypes.push(reader.u16()?);
        }
        let supertypes =
            supertypes.into_iter().filter_map(|it| self.pool.class_name(it)).map(dotted).collect();

        let (mut reader, mut methods) = (self.at_methods()?, Vec::new());
        for _ in 0..reader.u16()? {
            let access = reader.u16()?;
            let (name, descriptor) = (text(&mut reader, &self.pool)?, text(&mut reader, &self.pool)?);
            skip_attributes(&mut reader)?;
            methods.push(Member { access, name, descriptor });
        }
        Ok(Outline { name: dotted(self.name()), is_interface, supertypes, methods })
    }
}

fn dotted(name: &[u8]) -> String {
    decode_name(name).replace('/', ".")
}

fn text(reader: &mut Reader<'_>, pool: &Pool<'_>) -> Result<String, Error> {
    Ok(decode_name(pool.read_utf8(reader)?.1).into())
}
