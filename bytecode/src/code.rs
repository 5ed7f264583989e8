//! A method's `Code` attribute, split into its parts (4.7.3).

use crate::Error;
use crate::bytes::{Reader, u16_at};
use crate::class::{Attribute, Class, Method};
use crate::limits::{FIRST_VERSION_WITH_FRAMES, MAX_CODE_LEN};

pub(crate) const STACK_MAP_TABLE: &[u8] = b"StackMapTable";

/// An entry of the exception table.
#[derive(Clone, Copy)]
pub(crate) struct Handler {
    pub start: usize,
    pub end: usize,
    pub target: usize,
    /// 0 catches everything, as `finally` and `synchronized` do.
    pub catch_type: u16,
}

pub(crate) struct Code<'a> {
    pub class: &'a Class<'a>,
    pub method: &'a Method<'a>,
    pub max_stack: u16,
    pub max_locals: u16,
    pub instructions: &'a [u8],
    /// The body of the `StackMapTable`, if there is one that the JVM would read.
    pub stack_map: Option<Reader<'a>>,
    instructions_offset: usize,
    exception_table: &'a [u8],
    attribute_count: u16,
    attributes: Reader<'a>,
}

impl<'a> Code<'a> {
    pub fn parse(class: &'a Class<'a>, method: &'a Method<'a>) -> Result<Self, Error> {
        let mut reader = method.code.body;
        let max_stack = reader.u16()?;
        let max_locals = reader.u16()?;
        let len = reader.u32()? as usize;
        if !(1..=MAX_CODE_LEN).contains(&len) {
            return Err(reader.error("code that is empty or longer than 65,535 bytes"));
        }
        let instructions_offset = reader.offset();
        let instructions = reader.take(len)?;
        let handler_count = usize::from(reader.u16()?);
        let exception_table = reader.section(8 * handler_count)?;
        let attribute_count = reader.u16()?;
        let attributes = reader;
        let mut stack_map = None;
        for _ in 0..attribute_count {
            let attribute = Attribute::read(&mut reader, &class.pool)?;
            let is_read =
                attribute.name == STACK_MAP_TABLE && class.major_version >= FIRST_VERSION_WITH_FRAMES;
            if is_read && stack_map.replace(attribute.body).is_some() {
                return Err(attribute.body.error("second StackMapTable"));
            }
        }
        reader.expect_end()?;
        let code = Self {
            class,
            method,
            max_stack,
            max_locals,
            instructions,
            stack_map,
            instructions_offset,
            exception_table: exception_table.rest(),
            attribute_count,
            attributes,
        };
        if code.handlers().any(|it| it.start >= it.end || it.end > len || it.target >= len) {
            return Err(exception_table.error("exception handler outside the code"));
        }
        Ok(code)
    }

    pub fn handlers(&self) -> impl ExactSizeIterator<Item = Handler> + use<'a> {
        self.exception_table.chunks_exact(8).map(|entry| Handler {
            start: u16_at(entry, 0).into(),
            end: u16_at(entry, 2).into(),
            target: u16_at(entry, 4).into(),
            catch_type: u16_at(entry, 6),
        })
    }

    pub fn attributes(&self) -> impl Iterator<Item = Result<Attribute<'a>, Error>> {
        let mut reader = self.attributes;
        (0..self.attribute_count).map(move |_| Attribute::read(&mut reader, &self.class.pool))
    }

    /// The entries of its tables of this name, such as `LineNumberTable`. They may be several, and in any order.
    pub fn table(&self, name: &'static [u8], entry_len: usize) -> impl Iterator<Item = &'a [u8]> {
        let tables = self.attributes().flatten().filter(move |it| it.name == name);
        tables.flat_map(move |it| it.body.rest().get(2..).unwrap_or_default().chunks_exact(entry_len))
    }

    /// Each offset at which a line starts, with that line (4.7.12).
    pub fn line_starts(&self) -> impl Iterator<Item = (usize, u16)> {
        self.table(b"LineNumberTable", 4).map(|entry| (u16_at(entry, 0).into(), u16_at(entry, 2)))
    }

    /// Whether `this` starts out uninitialised: in every constructor but `Object`'s (4.10.1.6).
    pub fn must_initialize_this(&self) -> bool {
        self.method.is_constructor() && self.class.name() != b"java/lang/Object"
    }

    pub fn error_at(&self, pc: usize, problem: &'static str) -> Error {
        Error::new(self.instructions_offset + pc, problem)
    }
}
