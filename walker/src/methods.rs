//! Names and line tables of methods, by the address of the JVM's `Method`.
//!
//! An address is used again after its class is unloaded or redefined. A method on a stack is alive, so two
//! snapshots of one epoch mean the same method by one address. In a new epoch the method is looked at again.

use crate::classes::Classes;
use crate::memory::{Values, read_some};
use crate::objects::Objects;
use crate::snapshot::Epoch;
use crate::stream::Stream;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// Good until the next walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodRef(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub method: MethodRef,
    /// The bytecode index.
    pub bci: u16,
    /// 0 if the class has no line numbers.
    pub line: u16,
}

#[derive(Debug)]
pub struct Method {
    /// With dots.
    pub class: String,
    pub name: String,
    pub descriptor: String,
    /// The name of the class of the class's loader. It is empty for the boot loader.
    pub loader: Arc<str>,
    pub source_file: Option<String>,
    pub is_native: bool,
    /// The class was made at run time and has no name that a program could use, as for a lambda.
    pub is_hidden: bool,
    /// The caller's, to keep what it derives from the rest.
    pub tag: Option<u32>,
    /// Where each line starts, in order of bytecode index.
    lines: Box<[(u16, u16)]>,
    identity: Identity,
    can_unload: bool,
    epoch: Epoch,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Identity {
    code: Range<u64>,
    end: u64,
    pool: u64,
    name: u16,
    descriptor: u16,
    is_native: bool,
    has_lines: bool,
}

#[derive(Default)]
pub(crate) struct Methods {
    all: Vec<Method>,
    by_address: FxHashMap<u64, MethodRef>,
    /// By the address of their data, each with the epoch of classes for which that holds. The JDK's own have none.
    loaders: FxHashMap<u64, (Arc<str>, Option<u64>)>,
}

impl Methods {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, method: MethodRef) -> &Method {
        &self.all[method.0 as usize]
    }

    pub fn get_mut(&mut self, method: MethodRef) -> &mut Method {
        &mut self.all[method.0 as usize]
    }

    pub fn pool(&self, method: MethodRef) -> u64 {
        self.get(method).identity.pool
    }

    /// The addresses of the method's bytecodes.
    pub fn code(&self, method: MethodRef) -> Range<u64> {
        self.get(method).identity.code.clone()
    }

    pub fn frame(&self, method: MethodRef, bci: u16) -> Frame {
        let lines = &self.get(method).lines;
        // A probe may come before the first line.
        let index = lines.partition_point(|&(start, _)| start <= bci).saturating_sub(1);
        Frame { method, bci, line: lines.get(index).map_or(0, |&(_, line)| line) }
    }

    /// The method at `address`, if it is known to be there still.
    pub fn cached(&self, address: u64, epoch: Epoch) -> Option<MethodRef> {
        self.by_address.get(&address).copied().filter(|&known| self.get(known).epoch == epoch)
    }

    /// Looks at the JVM's memory for the method at `address`.
    pub fn read(
        &mut self,
        classes: Classes,
        objects: &Objects,
        address: u64,
        epoch: Epoch,
    ) -> Option<MethodRef> {
        let identity = identify(classes, address)?;
        let known =
            self.by_address.get(&address).copied().filter(|&known| self.get(known).identity == identity);
        if let Some(known) = known
            .filter(|&known| !self.get(known).can_unload || self.get(known).epoch.classes == epoch.classes)
        {
            self.get_mut(known).epoch = epoch;
            return Some(known);
        }
        let method = self.describe(classes, objects, identity, epoch)?;
        if let Some(known) = known.filter(|&known| self.get(known).reads_as(&method)) {
            self.get_mut(known).epoch = epoch;
            return Some(known);
        }
        (!(epoch.is_outdated && method.can_unload)).then_some(())?;
        let new = MethodRef(self.all.len() as u32);
        self.all.push(method);
        self.by_address.insert(address, new);
        Some(new)
    }

    fn describe(
        &mut self,
        classes: Classes,
        objects: &Objects,
        identity: Identity,
        epoch: Epoch,
    ) -> Option<Method> {
        let Classes { memory, layout } = classes;
        let holder = memory.pointer(identity.pool + layout.class.pool_holder)?;
        let descriptor = classes.pool_text(identity.pool, identity.descriptor)?;
        descriptor.starts_with('(').then_some(())?;
        let (class, loader_data) =
            (classes.name(holder)?, memory.pointer(holder + layout.class.loader_data)?);
        let is_hidden = classes.is_hidden(&class, loader_data);
        let known = self.loaders.get(&loader_data).filter(|it| it.1.is_none_or(|it| it == epoch.classes));
        let (loader, only_for) = match known {
            Some(known) => known.clone(),
            None => {
                let loader: Arc<str> = classes.loader(loader_data, objects)?.into();
                // Java 8 does not tell which classes are anonymous, and each of those has data of its own.
                let lasts = is_lasting(&loader) && !is_hidden && layout.class.is_hidden.is_some();
                let found = (loader, (!lasts).then_some(epoch.classes));
                self.loaders.insert(loader_data, found.clone());
                found
            }
        };
        Some(Method {
            name: classes.pool_text(identity.pool, identity.name)?,
            lines: if identity.has_lines { lines(classes, &identity)? } else { Box::default() },
            is_native: identity.is_native,
            source_file: classes.source_file(holder, identity.pool),
            tag: None,
            class,
            descriptor,
            loader,
            is_hidden,
            identity,
            can_unload: is_hidden || only_for.is_some(),
            epoch,
        })
    }
}

impl Method {
    fn reads_as(&self, other: &Self) -> bool {
        (&self.class, &self.name, &self.descriptor, &self.loader, &self.lines)
            == (&other.class, &other.name, &other.descriptor, &other.loader, &other.lines)
    }
}

fn is_lasting(loader: &str) -> bool {
    loader.is_empty() || loader.starts_with("jdk.internal.loader.ClassLoaders$")
}

fn identify(Classes { memory, layout }: Classes, address: u64) -> Option<Identity> {
    const NATIVE: u16 = 0x0100;
    const HAS_LINES: u16 = 1;
    let layout = &layout.method;
    (address != 0 && address.is_multiple_of(8)).then_some(())?;
    let (mut method, mut header) = ([0; 48], [0; 64]);
    let method = read_some(memory, address, &mut method)?;
    let constant_part = method.pointer(layout.constant_part)?;
    let header = read_some(memory, constant_part, &mut header)?;
    let code = constant_part + layout.header;
    Some(Identity {
        code: code..code + u64::from(header.u16(layout.code_size)?),
        end: constant_part + 8 * header.size(layout.words)?,
        pool: header.pointer(layout.pool)?,
        name: header.u16(layout.name)?,
        descriptor: header.u16(layout.descriptor)?,
        is_native: method.u16(layout.access)? & NATIVE != 0,
        has_lines: header.u16(layout.flags)? & HAS_LINES != 0,
    })
}

/// The table follows the bytecodes. Most of its entries are one byte: five bits of bytecodes and three of lines.
fn lines(classes: Classes, method: &Identity) -> Option<Box<[(u16, u16)]>> {
    const END: u8 = 0;
    const WIDE: u8 = 0xFF;
    let length = method.end.checked_sub(method.code.end)?.min(1 << 19);
    let bytes = crate::memory::read_vec(classes.memory, method.code.end, length)?;
    let mut stream = Stream::new(&bytes, classes.layout.version);
    let (mut lines, mut bci, mut line) = (Vec::new(), 0_u16, 0_u16);
    loop {
        let (bytecodes, source_lines) = match stream.byte()? {
            END => break,
            WIDE => (stream.signed()?, stream.signed()?),
            packed => (i32::from(packed >> 3), i32::from(packed & 7)),
        };
        (bci, line) = (bci.wrapping_add(bytecodes as u16), line.wrapping_add(source_lines as u16));
        lines.push((bci, line));
    }
    lines.sort_by_key(|&(bci, _)| bci);
    Some(lines.into())
}
