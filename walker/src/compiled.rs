//! What compiled code says of itself: for each address, the methods inlined there and their bytecode indexes.
//!
//! Tables are decoded when a stack first needs them. Each compilation has its own id, so what is cached cannot
//! be taken for later code at the same address.

use crate::classes::Classes;
use crate::code_cache::{Blob, Kind};
use crate::cpu::Convention;
use crate::limits;
use crate::memory::{Values, read_some, read_vec};
use crate::methods::{Frame, MethodRef, Methods};
use crate::objects::Objects;
use crate::snapshot::Epoch;
use crate::stream::Stream;
use crate::undescribed::Flow;
use rustc_hash::FxHashMap;

/// What is needed to read a method or its code that was not met before.
pub(crate) struct Namer<'a> {
    pub classes: Classes<'a>,
    pub cpu: &'static dyn Convention,
    pub objects: &'a Objects,
    pub methods: &'a mut Methods,
    pub epoch: Epoch,
}

impl Namer<'_> {
    pub fn read(&mut self, address: u64) -> Option<MethodRef> {
        self.methods.read(self.classes, self.objects, address, self.epoch)
    }
}

/// A `PcDesc`: the instructions that end at this offset belong to this scope.
#[derive(Clone, Copy)]
pub(crate) struct Description {
    end: u32,
    pub scope: u32,
}

pub(crate) struct Compiled {
    pub id: u32,
    pub method: MethodRef,
    /// Where in its frame a deoptimised activation keeps the address that it would have returned to.
    pub original_pc: u64,
    /// By C2 or Graal, and not by C1.
    pub is_optimised: bool,
    /// It is entered in a loop, by a call that is already running (on-stack replacement).
    pub is_osr: bool,
    pub code: u64,
    /// Where the code begins through which its calls reach the interpreter.
    pub stubs: u64,
    /// That of the first bytecode to use the thread's register.
    pub thread_scope: Option<u32>,
    /// Read when it is first needed.
    flow: Option<Box<Flow>>,
    descriptions: Box<[Description]>,
    scopes: u64,
    metadata: u64,
    /// By offset: a scope's frame, and its caller's offset.
    decoded: FxHashMap<u32, (Frame, u32)>,
    /// By index in the metadata.
    inlined: FxHashMap<u32, MethodRef>,
}

impl Compiled {
    fn read(namer: &mut Namer, blob: &Blob) -> Option<Self> {
        let (memory, layout) = (namer.classes.memory, &namer.classes.layout.blob);
        let header = read_vec(memory, blob.address, layout.compiled_header as u64)?;
        let locate = |part: crate::layout::Part| part.locate(blob.address, &header);
        let mut compiled = Self {
            id: header.u32(layout.compile_id)?,
            method: namer.read(header.pointer(layout.method)?)?,
            original_pc: header.size(layout.original_pc).unwrap_or(0),
            is_optimised: header.u8(layout.tier)? == 4,
            is_osr: header.u32(layout.entry_bci)? != u32::MAX,
            code: locate(layout.code)?,
            stubs: locate(layout.stubs)?,
            thread_scope: None,
            flow: None,
            descriptions: Box::default(),
            scopes: 0,
            metadata: 0,
            decoded: FxHashMap::default(),
            inlined: FxHashMap::default(),
        };
        if blob.kind == Kind::Compiled {
            let (start, end) = (locate(layout.descriptions)?, locate(layout.descriptions_end)?);
            let length = end.checked_sub(start).filter(|length| length / 16 <= limits::PC_DESCRIPTIONS)?;
            let table = read_vec(memory, start, length)?;
            let describe = |entry: &[u8]| Some(Description { end: entry.u32(0)?, scope: entry.u32(4)? });
            // The table begins and ends with entries that have no scope.
            let entries = table.chunks_exact(16).filter_map(describe).filter(|entry| entry.scope != 0);
            compiled.descriptions = entries.collect();
            compiled.descriptions.is_sorted_by_key(|entry| entry.end).then_some(())?;
            (compiled.scopes, compiled.metadata) = (locate(layout.scopes)?, locate(layout.metadata)?);
        }
        if compiled.is_optimised {
            compiled.drop_false_entries(namer);
        }
        Some(compiled)
    }

    /// C2 has one node for the thread's register, with the scope of its first use: often a probe's. A copy of it,
    /// which makes no code, stands before each other use, and takes the entry of the instructions before it. So
    /// allocations and barriers would go to that first method. The next entry is a better guess.
    fn drop_false_entries(&mut self, namer: &Namer) {
        let (cpu, memory, code) = (namer.cpu, namer.classes.memory, self.code);
        let end = |entry: &Description| code + u64::from(entry.end);
        let is_before_use = |entry: &&Description| cpu.uses_thread(memory, end(entry));
        let mut scopes: Vec<u32> =
            self.descriptions.iter().filter(is_before_use).map(|entry| entry.scope).collect();
        scopes.sort_unstable();
        self.thread_scope = scopes.chunk_by(u32::eq).rev().max_by_key(|same| same.len()).map(|same| same[0]);
        let is_false = |entry: &Description| {
            Some(entry.scope) == self.thread_scope
                && is_before_use(&entry)
                && !cpu.follows_call(memory, end(entry))
        };
        self.descriptions = self.descriptions.iter().copied().filter(|entry| !is_false(entry)).collect();
    }

    /// The scope of the instruction that ends at `pc`, and whether the table names that very address, as it does
    /// for every call of a Java method.
    pub fn scope_at(&self, pc: u64) -> Option<(u32, bool)> {
        let found = self.around(pc).1.first().filter(|_| pc >= self.code)?;
        Some((found.scope, self.end_of(found) == pc))
    }

    /// The entries that end before `pc`, and the rest.
    pub fn around(&self, pc: u64) -> (&[Description], &[Description]) {
        self.descriptions.split_at(self.descriptions.partition_point(|entry| self.end_of(entry) < pc))
    }

    pub fn end_of(&self, entry: &Description) -> u64 {
        self.code + u64::from(entry.end)
    }

    /// The scope of an instruction that the table does not tell, and how many bytes the cache grew by.
    pub fn inferred_scope_at(&mut self, namer: &mut Namer, blob: &Blob, pc: u64) -> (Option<u32>, usize) {
        let known = self.flow.as_ref().map_or(0, |flow| flow.bytes());
        let mut flow = self.flow.take().unwrap_or_else(|| Box::new(Flow::read(namer, blob)));
        let scope = flow.scope_at(namer, self, pc);
        (scope, self.flow.insert(flow).bytes() - known)
    }

    /// Appends the scope's frame and those of its callers. Returns how many bytes the cache grew by.
    pub fn push_frames(
        &mut self,
        namer: &mut Namer,
        mut scope: u32,
        frames: &mut Vec<Frame>,
    ) -> Option<usize> {
        let known = self.decoded.len();
        for _ in 0..limits::INLINING_DEPTH {
            let (frame, caller) = match self.decoded.get(&scope) {
                Some(&decoded) => decoded,
                None => self.decode(namer, scope)?,
            };
            frames.push(frame);
            if caller == 0 {
                return Some((self.decoded.len() - known) * 32);
            }
            scope = caller;
        }
        None
    }

    fn decode(&mut self, namer: &mut Namer, scope: u32) -> Option<(Frame, u32)> {
        let Classes { memory, layout } = namer.classes;
        let mut buffer = [0; 15];
        let mut stream =
            Stream::new(read_some(memory, self.scopes + u64::from(scope), &mut buffer)?, layout.version);
        // The bytecode index is stored plus one, since a method's entry has -1.
        let (caller, index, bci) =
            (stream.unsigned()?, stream.unsigned()?, stream.unsigned()?.saturating_sub(1));
        let method = match self.inlined.get(&index) {
            Some(&method) => method,
            None => namer.read(memory.pointer(self.metadata + 8 * u64::from(index.checked_sub(1)?))?)?,
        };
        let decoded = (namer.methods.frame(method, u16::try_from(bci).ok()?), caller);
        self.inlined.insert(index, method);
        self.decoded.insert(scope, decoded);
        Some(decoded)
    }
}

#[derive(Default)]
pub(crate) struct CompiledCache {
    by_blob: FxHashMap<u64, Compiled>,
    /// All that was ever added, roughly.
    pub bytes: usize,
}

impl CompiledCache {
    pub fn get(&mut self, namer: &mut Namer, blob: &Blob) -> Option<&mut Compiled> {
        let id = namer.classes.memory.u32(blob.address + namer.classes.layout.blob.compile_id)?;
        if self.by_blob.get(&blob.address).is_none_or(|known| known.id != id) {
            let compiled = Compiled::read(namer, blob)?;
            self.bytes += 2 * size_of::<Compiled>() + size_of_val(&*compiled.descriptions);
            self.by_blob.insert(blob.address, compiled);
        }
        self.by_blob.get_mut(&blob.address)
    }
}
