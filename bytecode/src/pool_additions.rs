//! Constants appended to a pool. Existing entries never move, so nothing that refers to them changes.

use rustc_hash::FxHashMap;

use crate::Reason;
use crate::bytes::Put;
use crate::limits::MAX_POOL_COUNT;
use crate::pool::{Pool, tag};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Constant<'a> {
    /// Already in modified UTF-8.
    Utf8(&'a [u8]),
    Class(&'a [u8]),
    /// A class as a stack map frame names it, for which any existing entry will do.
    FrameClass(&'a [u8]),
    Integer(i32),
    Float(u32),
    Long(i64),
    Double(u64),
    /// A method of the probe class: name and descriptor.
    Hook(&'a str, &'static str),
    /// The `valueOf` method of a box: class and descriptor.
    ValueOf(&'static str, &'static str),
}

/// A state of the additions to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    count: usize,
    bytes: usize,
    history: usize,
}

pub(crate) struct PoolAdditions<'a> {
    pool: &'a Pool<'a>,
    probe_class: &'a [u8],
    count: usize,
    bytes: Vec<u8>,
    indices: FxHashMap<Constant<'a>, u16>,
    history: Vec<Constant<'a>>,
    /// Indexed on first use: many classes never need it.
    existing_classes: Option<FxHashMap<&'a [u8], u16>>,
}

impl<'a> PoolAdditions<'a> {
    pub fn new(pool: &'a Pool<'a>, probe_class: &'a [u8]) -> Self {
        Self {
            pool,
            probe_class,
            count: pool.count(),
            bytes: Vec::with_capacity(512),
            indices: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            history: Vec::with_capacity(28),
            existing_classes: None,
        }
    }

    /// The new `constant_pool_count`.
    pub fn count(&self) -> u16 {
        self.count as u16
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { count: self.count, bytes: self.bytes.len(), history: self.history.len() }
    }

    pub fn roll_back(&mut self, to: Checkpoint) {
        self.count = to.count;
        self.bytes.truncate(to.bytes);
        for constant in self.history.drain(to.history..) {
            self.indices.remove(&constant);
        }
    }

    pub fn index(&mut self, constant: Constant<'a>) -> Result<u16, Reason> {
        if let Some(&index) = self.indices.get(&constant) {
            return Ok(index);
        }
        let index = match constant {
            Constant::Utf8(text) => self.append_utf8(text)?,
            Constant::Class(name) => {
                let name = self.append_utf8(name)?;
                self.append(tag::CLASS, &name.to_be_bytes())?
            }
            Constant::FrameClass(name) => match self.existing_class(name) {
                Some(index) => index,
                None => self.index(Constant::Class(name))?,
            },
            Constant::Integer(value) => self.append(tag::INTEGER, &value.to_be_bytes())?,
            Constant::Float(bits) => self.append(tag::FLOAT, &bits.to_be_bytes())?,
            Constant::Long(value) => self.append(tag::LONG, &value.to_be_bytes())?,
            Constant::Double(bits) => self.append(tag::DOUBLE, &bits.to_be_bytes())?,
            Constant::Hook(name, descriptor) => self.append_method(self.probe_class, name, descriptor)?,
            Constant::ValueOf(class, descriptor) => {
                self.append_method(class.as_bytes(), "valueOf", descriptor)?
            }
        };
        self.indices.insert(constant, index);
        self.history.push(constant);
        Ok(index)
    }

    pub fn append_string(&mut self, text: &str) -> Result<u16, Reason> {
        let text = self.append_utf8(&simd_cesu8::mutf8::encode(text))?;
        self.append(tag::STRING, &text.to_be_bytes())
    }

    fn existing_class(&mut self, name: &[u8]) -> Option<u16> {
        let pool = self.pool;
        let classes = self.existing_classes.get_or_insert_with(|| {
            let mut classes = FxHashMap::with_capacity_and_hasher(pool.count() / 8, Default::default());
            classes.extend(pool.classes().map(|(index, name)| (name, index)));
            classes
        });
        classes.get(name).copied()
    }

    fn append_method(
        &mut self,
        class: &'a [u8],
        name: &str,
        descriptor: &'static str,
    ) -> Result<u16, Reason> {
        let class = self.index(Constant::Class(class))?;
        let name = self.append_utf8(&simd_cesu8::mutf8::encode(name))?;
        let descriptor = self.append_utf8(descriptor.as_bytes())?;
        let name_and_type = self.append_pair(tag::NAME_AND_TYPE, name, descriptor)?;
        self.append_pair(tag::METHOD, class, name_and_type)
    }

    fn append_pair(&mut self, tag: u8, first: u16, second: u16) -> Result<u16, Reason> {
        let index = self.append(tag, &first.to_be_bytes())?;
        self.bytes.put_u16(second);
        Ok(index)
    }

    fn append_utf8(&mut self, text: &[u8]) -> Result<u16, Reason> {
        let len = u16::try_from(text.len()).map_err(|_| Reason::TooMany("bytes in a text constant"))?;
        let index = self.append(tag::UTF8, &len.to_be_bytes())?;
        self.bytes.extend_from_slice(text);
        Ok(index)
    }

    fn append(&mut self, tag: u8, contents: &[u8]) -> Result<u16, Reason> {
        let slots = if matches!(tag, tag::LONG | tag::DOUBLE) { 2 } else { 1 };
        if self.count + slots > MAX_POOL_COUNT {
            return Err(Reason::PoolFull);
        }
        let index = self.count as u16;
        self.count += slots;
        self.bytes.push(tag);
        self.bytes.extend_from_slice(contents);
        Ok(index)
    }
}
