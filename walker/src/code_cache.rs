//! Finds the blob of generated code that holds an address.

use crate::layout::BlobLayout;
use crate::memory::{Memory, Values, c_string};
use crate::tables::Tables;
use crate::{Unsupported, limits};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Compiled,
    /// The wrapper through which compiled code calls a native method.
    NativeWrapper,
    /// Holds the return barrier of virtual threads.
    Continuations,
    /// Through which a foreign function calls Java.
    Upcall,
    Stub,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Blob {
    pub address: u64,
    pub kind: Kind,
    /// Where its instructions begin.
    pub code: u64,
    pub end: u64,
    /// With the return address. 0 if it varies, or there is no frame.
    pub frame_bytes: u64,
    /// Where the prologue ends.
    pub frame_complete: u64,
}

impl Blob {
    pub fn is_method(self) -> bool {
        matches!(self.kind, Kind::Compiled | Kind::NativeWrapper)
    }
}

struct Heap {
    /// The addresses of the two `VirtualSpace`s.
    spaces: [u64; 2],
    reserved: Range<u64>,
    /// The parts in use, which only grow.
    code: Range<u64>,
    map: Range<u64>,
    segment_shift: u32,
}

pub(crate) struct CodeCache {
    heaps: Vec<Heap>,
    pub interpreter: Range<u64>,
    /// Where Java code returns to the JVM that called it.
    pub call_stub_return: u64,
    space_bounds: [u64; 2],
    block_header: u64,
    block_used: u64,
    /// By the address of the blob's name.
    kinds: FxHashMap<u64, Kind>,
}

impl CodeCache {
    pub fn new(tables: &Tables, memory: &dyn Memory) -> Result<Self, Unsupported> {
        let field = |name| tables.get(name);
        let missing = || Unsupported::Missing("its code cache".into());
        let addresses: Vec<u64> = match tables.pointer(memory, "CodeCache::_heaps") {
            Ok(list) => {
                let count = memory
                    .u32(list + tables.any(&["GrowableArrayBase::_len", "GenericGrowableArray::_len"])?);
                let data = memory.pointer(list + field("GrowableArray<int>::_data")?).ok_or_else(missing)?;
                let indexes = 0..count.unwrap_or(0).min(limits::CODE_HEAPS);
                indexes.filter_map(|index| memory.pointer(data + 8 * u64::from(index))).collect()
            }
            Err(_) => vec![tables.pointer(memory, "CodeCache::_heap")?],
        };
        let spaces = [field("CodeHeap::_memory")?, field("CodeHeap::_segmap")?];
        let (low, high) = (field("VirtualSpace::_low_boundary")?, field("VirtualSpace::_high_boundary")?);
        let shift = field("CodeHeap::_log2_segment_size")?;
        let heap = |address: u64| {
            let spaces = spaces.map(|space| address + space);
            let reserved = memory.pointer(spaces[0] + low)?..memory.pointer(spaces[0] + high)?;
            let segment_shift = memory.u32(address + shift).filter(|&shift| shift < 16)?;
            Some(Heap { spaces, reserved, code: 0..0, map: 0..0, segment_shift })
        };
        let queue = tables.pointer(memory, "AbstractInterpreter::_code")?;
        let start = memory.pointer(queue + field("StubQueue::_stub_buffer")?).ok_or_else(missing)?;
        let length = memory.size(queue + field("StubQueue::_buffer_limit")?).ok_or_else(missing)?;
        Ok(Self {
            heaps: addresses.into_iter().map(heap).collect::<Option<_>>().ok_or_else(missing)?,
            interpreter: start..start + length,
            call_stub_return: tables.pointer(memory, "StubRoutines::_call_stub_return_address")?,
            space_bounds: [field("VirtualSpace::_low")?, field("VirtualSpace::_high")?],
            block_header: field("HeapBlock")?,
            block_used: field("HeapBlock::Header::_used")?,
            kinds: FxHashMap::default(),
        })
    }

    pub fn contains(&self, pc: u64) -> bool {
        self.heaps.iter().any(|heap| heap.reserved.contains(&pc))
    }

    pub fn is_in_use(&self, memory: &dyn Memory, blob: u64) -> bool {
        memory.u8(blob - self.block_header + self.block_used) == Some(1)
    }

    pub fn blob_at(&mut self, memory: &dyn Memory, layout: &BlobLayout, pc: u64) -> Option<Blob> {
        let address = self.block_at(memory, pc)? + self.block_header;
        self.is_in_use(memory, address).then_some(())?;
        let header: [u8; 112] = memory.bytes(address)?;
        let code = layout.code.locate(address, &header)?;
        let end = address + header.size(layout.size)?;
        (code..end).contains(&pc).then_some(())?;
        // The field has 16 bits in later versions, and is -1 if the frame is never complete.
        let prologue = u64::from(header.u16(layout.frame_complete)?);
        Some(Blob {
            address,
            code,
            end,
            kind: self.kind(memory, header.pointer(layout.name)?)?,
            frame_bytes: 8 * header.size(layout.frame_words).unwrap_or(0),
            frame_complete: code + if prologue == u64::from(u16::MAX) { 0 } else { prologue },
        })
    }

    /// A heap's map has a byte for each segment: how far to go back towards the start of its block.
    fn block_at(&mut self, memory: &dyn Memory, pc: u64) -> Option<u64> {
        const FREE: u8 = 0xFF;
        let heap = self.heaps.iter_mut().find(|heap| heap.reserved.contains(&pc))?;
        let mut segment = (pc - heap.reserved.start) >> heap.segment_shift;
        let covers = |heap: &Heap| heap.code.contains(&pc) && heap.map.contains(&(heap.map.start + segment));
        if !covers(heap) {
            let [low, high] = self.space_bounds;
            let [code, map] =
                heap.spaces.map(|space| Some(memory.pointer(space + low)?..memory.pointer(space + high)?));
            (heap.code, heap.map) = (code?, map?);
            memory.stays_mapped(heap.code.clone());
            memory.stays_mapped(heap.map.clone());
            covers(heap).then_some(())?;
        }
        for _ in 0..limits::SEGMENT_HOPS {
            match memory.u8(heap.map.start + segment)? {
                FREE => break,
                0 => return Some(heap.reserved.start + (segment << heap.segment_shift)),
                back => segment = segment.checked_sub(back.into())?,
            }
        }
        None
    }

    fn kind(&mut self, memory: &dyn Memory, name: u64) -> Option<Kind> {
        if let Some(&kind) = self.kinds.get(&name) {
            return Some(kind);
        }
        let kind = match c_string(memory, name)?.as_str() {
            "nmethod" => Kind::Compiled,
            "native nmethod" => Kind::NativeWrapper,
            name if name.starts_with("StubRoutines") && name.contains("continuation") => Kind::Continuations,
            name if name.starts_with("upcall_stub") => Kind::Upcall,
            _ => Kind::Stub,
        };
        // An upcall stub's name is freed with it.
        self.kinds.extend((kind != Kind::Upcall).then_some((name, kind)));
        Some(kind)
    }

    /// The id of the latest compilation whose code is in use.
    pub fn newest_compile_id(&mut self, memory: &dyn Memory, layout: &BlobLayout) -> u32 {
        let mut newest = 0;
        for index in 0..self.heaps.len() {
            self.block_at(memory, self.heaps[index].reserved.start);
            let Heap { code: Range { start: mut block, end }, segment_shift, .. } = self.heaps[index];
            // A block begins with its length in segments.
            while let Some(segments) = memory.size(block).filter(|&segments| segments > 0 && block < end) {
                let blob = block + self.block_header;
                let name = memory.pointer(blob + layout.name).filter(|_| self.is_in_use(memory, blob));
                if name.and_then(|name| self.kind(memory, name)) == Some(Kind::Compiled) {
                    newest = newest.max(memory.u32(blob + layout.compile_id).unwrap_or(0));
                }
                block += segments << segment_shift;
            }
        }
        newest
    }

    pub fn cached_bytes(&self) -> usize {
        self.kinds.len() * 16
    }

    pub fn forget(&mut self) {
        self.kinds.clear();
    }
}
