//! What a class declares, without its code: its supertypes, its methods and their annotations.

use crate::bytes::Reader;
use crate::class::{ACC_BRIDGE, ACC_STATIC, ACC_SYNTHETIC, Attribute, Class};
use crate::limits::MAX_ANNOTATION_DEPTH;
use crate::pool::Pool;
use crate::{Error, annotations, decode_name, descriptor};

const ACC_PUBLIC: u16 = 0x0001;
const ACC_PRIVATE: u16 = 0x0002;
const ACC_INTERFACE: u16 = 0x0200;
const ACC_ABSTRACT: u16 = 0x0400;

/// Its names of types have dots, as in `java.util.Map$Entry`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub name: String,
    pub is_interface: bool,
    /// The superclass, then the interfaces.
    pub supertypes: Vec<String>,
    pub annotations: Vec<Annotation>,
    pub methods: Vec<Member>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Member {
    pub access: u16,
    pub name: String,
    pub descriptor: String,
    pub annotations: Vec<Annotation>,
}

/// One that is visible at run time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Annotation {
    pub name: String,
    /// Each string and enum constant, after the name of its element. An array gives one pair for each item.
    pub values: Vec<(String, String)>,
}

impl Annotation {
    pub fn values_of<'a>(&'a self, elements: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(|(element, _)| elements.contains(&element.as_str())).map(|it| it.1.as_str())
    }
}

impl Member {
    pub fn is_public(&self) -> bool {
        self.access & ACC_PUBLIC != 0
    }

    pub fn is_abstract(&self) -> bool {
        self.access & ACC_ABSTRACT != 0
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
            methods.push(Member {
                access,
                name,
                descriptor,
                annotations: annotations_in(&mut reader, &self.pool)?,
            });
        }
        let annotations = annotations_in(&mut reader, &self.pool)?;
        Ok(Outline { name: dotted(self.name()), is_interface, supertypes, annotations, methods })
    }
}

fn dotted(name: &[u8]) -> String {
    decode_name(name).replace('/', ".")
}

fn text(reader: &mut Reader<'_>, pool: &Pool<'_>) -> Result<String, Error> {
    Ok(decode_name(pool.read_utf8(reader)?.1).into())
}

/// Reads a list of attributes. Like the JVM, it puts up with damaged annotations.
fn annotations_in<'a>(reader: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Vec<Annotation>, Error> {
    let mut found = Vec::new();
    for _ in 0..reader.u16()? {
        let Attribute { name, mut body, .. } = Attribute::read(reader, pool)?;
        if name == b"RuntimeVisibleAnnotations" {
            found.extend((0..body.u16().unwrap_or(0)).map_while(|_| annotation(&mut body, pool).ok()));
        }
    }
    Ok(found)
}

/// 4.7.16
fn annotation(body: &mut Reader<'_>, pool: &Pool<'_>) -> Result<Annotation, Error> {
    let (_, descriptor) = pool.read_utf8(body)?;
    let name = descriptor.strip_prefix(b"L").and_then(|it| it.strip_suffix(b";")).unwrap_or(descriptor);
    let mut values = Vec::new();
    for _ in 0..body.u16()? {
        let element = text(body, pool)?;
        read_value(body, pool, 0, &mut |value| values.push((element.clone(), value)))?;
    }
    Ok(Annotation { name: dotted(name), values })
}

/// An `element_value` (4.7.16.1).
fn read_value(
    body: &mut Reader<'_>,
    pool: &Pool<'_>,
    depth: usize,
    keep: &mut dyn FnMut(String),
) -> Result<(), Error> {
    match body.u8()? {
        b's' => keep(text(body, pool)?),
        b'e' => {
            let _type = body.u16()?;
            keep(text(body, pool)?);
        }
        b'[' if depth >= MAX_ANNOTATION_DEPTH => return Err(body.error("annotation nested too deeply")),
        b'[' => (0..body.u16()?).try_for_each(|_| read_value(body, pool, depth + 1, keep))?,
        b'@' => _ = annotations::skip_annotation(body, depth + 1)?,
        _ => _ = body.u16()?,
    }
    Ok(())
}
