//! Big-endian reading and writing.

use crate::Error;

/// A cursor over part of a class file, which knows its offset in the whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    end_offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, end_offset: bytes.len() }
    }

    pub fn offset(&self) -> usize {
        self.end_offset - self.rest.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn error(&self, problem: &'static str) -> Error {
        Error::new(self.offset(), problem)
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Error> {
        let (taken, rest) = self.rest.split_at_checked(len).ok_or_else(|| self.truncated())?;
        self.rest = rest;
        Ok(taken)
    }

    /// A reader of just the next `len` bytes.
    pub fn section(&mut self, len: usize) -> Result<Self, Error> {
        Ok(Self { rest: self.take(len)?, end_offset: self.offset() })
    }

    pub fn u8(&mut self) -> Result<u8, Error> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, Error> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_be_bytes)
    }

    pub fn expect_end(&self) -> Result<(), Error> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.error("unexpected extra data")) }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(|| self.truncated())?;
        self.rest = rest;
        Ok(*taken)
    }

    fn truncated(&self) -> Error {
        self.error("unexpected end of data")
    }
}

/// For bytes whose presence has been checked.
pub(crate) fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([bytes[at], bytes[at + 1]])
}

/// For bytes whose presence has been checked.
pub(crate) fn i32_at(bytes: &[u8], at: usize) -> i32 {
    i32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

pub(crate) trait Put {
    fn put_u16(&mut self, value: u16);
    fn put_u32(&mut self, value: u32);
    fn set_u16(&mut self, at: usize, value: u16);
    /// Starts an attribute (4.7), and returns what `end_attribute` needs to fill in its length.
    fn begin_attribute(&mut self, name: u16) -> usize;
    fn end_attribute(&mut self, body_start: usize);
}

impl Put for Vec<u8> {
    fn put_u16(&mut self, value: u16) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn put_u32(&mut self, value: u32) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn set_u16(&mut self, at: usize, value: u16) {
        self[at..at + 2].copy_from_slice(&value.to_be_bytes());
    }

    fn begin_attribute(&mut self, name: u16) -> usize {
        self.put_u16(name);
        self.put_u32(0);
        self.len()
    }

    fn end_attribute(&mut self, body_start: usize) {
        let len = (self.len() - body_start) as u32;
        self[body_start - 4..body_start].copy_from_slice(&len.to_be_bytes());
    }
}
