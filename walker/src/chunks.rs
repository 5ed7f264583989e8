//! The frames of a virtual thread that are on the heap.
//!
//! A virtual thread that resumes gets only its innermost frames back, above a return barrier. The rest stay in a
//! list of `StackChunk` objects, which changes as the thread runs, so it is copied along with the stack.

use crate::classes::Classes;
use crate::code_cache::Kind;
use crate::cpu;
use crate::memory::{Memory, Values, address, read_some};
use crate::objects::Objects;
use crate::stream::Stream;
use crate::tables::Tables;
use crate::unwind::{Place, Unwinder};
use crate::{Failure, limits};

/// Where a thread has its virtual thread, and a class its fields.
pub(crate) struct ChunkLayout {
    virtual_thread: u64,
    fields: u64,
    pool: u64,
    instance_size: u64,
}

/// Offsets. Nothing here allocates or locks, so a signal handler may use it.
#[derive(Clone, Copy, Debug)]
pub struct ChunkReader {
    objects: Objects,
    virtual_thread: u64,
    continuation: u64,
    tail: u64,
    parent: u64,
    sp: u64,
    bottom: Bottom,
    frames: u64,
}

/// The fields that tell where a chunk's frames end.
#[derive(Clone, Copy, Debug)]
enum Bottom {
    Stored(u64),
    /// In Java 22, and in Java 21 before its fifth update.
    BeforeArguments {
        size: u64,
        argsize: u64,
    },
}

impl ChunkLayout {
    pub fn new(tables: &Tables) -> Option<Self> {
        Some(Self {
            virtual_thread: tables.find("JavaThread::_vthread")?,
            fields: tables.find("InstanceKlass::_fieldinfo_stream")?,
            pool: tables.find("InstanceKlass::_constants")?,
            instance_size: tables.find("Klass::_layout_helper")?,
        })
    }

    pub fn mounted_on(&self, memory: &dyn Memory, objects: Objects, carrier: u64) -> Option<u64> {
        objects.handle(memory, memory.pointer(address(carrier) + self.virtual_thread)?)
    }

    /// Learns the offsets from a virtual thread's objects. To ask JNI would initialise the classes.
    pub fn reader(&self, classes: Classes, objects: Objects, thread: u64) -> Option<ChunkReader> {
        let memory = classes.memory;
        let class_of = |object, name: &str| {
            objects.class_of(memory, object).filter(|&class| classes.name(class).as_deref() == Some(name))
        };
        let continuation = self.field(classes, class_of(thread, "java.lang.VirtualThread")?, "cont")?;
        let object = objects.field(memory, thread + continuation)?;
        let tail = classes
            .lineage(objects.class_of(memory, object)?)
            .find_map(|class| self.field(classes, class, "tail"))?;
        let chunk = class_of(objects.field(memory, object + tail)?, "jdk.internal.vm.StackChunk")?;
        let field = |name| self.field(classes, chunk, name);
        Some(ChunkReader {
            objects,
            virtual_thread: self.virtual_thread,
            continuation,
            tail,
            parent: field("parent")?,
            sp: field("sp")?,
            bottom: match field("bottom") {
                Some(bottom) => Bottom::Stored(bottom),
                None => Bottom::BeforeArguments { size: field("size")?, argsize: field("argsize")? },
            },
            // The lowest bit is a flag.
            frames: memory.size(chunk + self.instance_size)? & !7,
        })
    }

    /// The offset of a field that the class declares.
    fn field(&self, classes: Classes, class: u64, name: &str) -> Option<u64> {
        const WITH_EXTRA_VALUE: u32 = 0b1_0101;
        let memory = classes.memory;
        let (pool, array) = (memory.pointer(class + self.pool)?, memory.pointer(class + self.fields)?);
        let mut buffer = [0; 2048];
        let mut stream = Stream::new(read_some(memory, array + 4, &mut buffer)?, classes.layout.version);
        let [declared, _injected] = [stream.unsigned()?, stream.unsigned()?];
        for _ in 0..declared {
            let [index, _descriptor, offset, _access, flags] = [(); 5].map(|()| stream.unsigned());
            if classes.pool_text(pool, index? as u16)? == name {
                return offset.map(u64::from);
            }
            (0..(flags? & WITH_EXTRA_VALUE).count_ones()).try_for_each(|_| stream.unsigned().map(drop))?;
        }
        None
    }
}

impl ChunkReader {
    /// Copies the frames of the carrier's virtual thread, as far as they fit, and returns their length.
    /// Each chunk is written as its length in bytes and then its frames, from the top one's saved frame pointer on.
    pub fn copy(&self, memory: &dyn Memory, carrier: u64, into: &mut [u8]) -> usize {
        let tail = || {
            let thread =
                self.objects.handle(memory, memory.pointer(address(carrier) + self.virtual_thread)?)?;
            let continuation = self.objects.field(memory, thread + self.continuation)?;
            self.objects.field(memory, continuation + self.tail)
        };
        let chunks = std::iter::successors(tail(), |chunk| self.objects.field(memory, chunk + self.parent));
        self.copy_chunks(memory, chunks, into)
    }

    /// The same for the chunks at these addresses, innermost first.
    pub fn copy_chunks(
        &self,
        memory: &dyn Memory,
        chunks: impl Iterator<Item = u64>,
        into: &mut [u8],
    ) -> usize {
        let mut used = 0;
        for chunk in chunks.take(limits::CHUNKS) {
            let Some(copied) = self.copy_chunk(memory, chunk, &mut into[used..]) else { break };
            used += copied;
        }
        used
    }

    fn copy_chunk(&self, memory: &dyn Memory, chunk: u64, into: &mut [u8]) -> Option<usize> {
        let words = |field| memory.size(chunk + field);
        let bottom = match self.bottom {
            Bottom::Stored(bottom) => words(bottom)?,
            Bottom::BeforeArguments { size, argsize } => words(size)?.checked_sub(words(argsize)?)?,
        };
        let sp = words(self.sp)?;
        if sp >= bottom {
            return Some(0);
        }
        let start = sp.checked_sub(2)?;
        let (length, frames) = into.split_first_chunk_mut()?;
        *length = (8 * (bottom - start)).to_le_bytes();
        let copied = frames.len().min(8 * (bottom - start) as usize);
        memory.read(chunk + self.frames + 8 * start, &mut frames[..copied]).then_some(8 + copied)
    }
}

impl Unwinder<'_> {
    /// Continues the walk behind a return barrier.
    pub fn unwind_chunks(&mut self) -> Result<(), Failure> {
        let (mut rest, on_stack) = (self.stack.chunks, self.frames.len());
        while let Some((length, frames)) = rest.split_first_chunk() {
            let length = address(u64::from_le_bytes(*length));
            let (chunk, later) = frames.split_at(frames.len().min(length as usize));
            if self.unwind_chunk(chunk, length).is_none() {
                let is_cut_short = (chunk.len() as u64) < length && self.frames.len() > on_stack;
                return Err(if is_cut_short { Failure::TooDeep } else { Failure::HeapFrames });
            }
            rest = later;
        }
        // The thread was caught as it yielded, so the heap has the frames on the stack too.
        if self.frames.get(on_stack).is_some_and(|frame| self.is_continuation(frame.method, "yield0")) {
            self.frames.drain(..on_stack);
        }
        let is_whole = self.frames.last().is_some_and(|frame| self.is_continuation(frame.method, "enter"));
        is_whole.then_some(()).ok_or(Failure::HeapFrames)
    }

    /// In a chunk, an interpreted frame's pointers into the stack are distances in words.
    fn unwind_chunk(&mut self, chunk: &[u8], end: u64) -> Option<()> {
        let shape = self.shape;
        let slot = |origin: u64, index: i64| chunk.u64(origin.checked_add_signed(index * 8)?);
        let follow = |origin: u64, distance: u64| origin.checked_add_signed(i64::from(distance as i32) * 8);
        // A compiled frame begins above the locals that an interpreted callee has added to it.
        let (mut sp, mut own_sp) = (16, 16);
        while sp + 16 < end && self.frames.len() <= limits::FRAMES {
            let pc = shape.return_address(slot(sp, -1)?);
            let before = sp;
            if self.code.interpreter.contains(&pc) {
                let fp = follow(sp - 16, slot(sp, -2)?)?;
                let (method, at) =
                    (slot(fp, cpu::INTERPRETER_METHOD)?, slot(fp, shape.interpreter_bytecode())?);
                self.push_interpreted(address(method), at, None).ok()?;
                if follow(fp, slot(fp, shape.interpreter_locals)?)? + 8 >= end {
                    break;
                }
                (sp, own_sp) =
                    (fp + 8 * cpu::CALLER_SP as u64, follow(fp, slot(fp, cpu::INTERPRETER_CALLER_SP)?)?);
            } else {
                sp = own_sp + self.push_known_site(pc).or_else(|| self.push_frozen(pc, chunk, own_sp))?;
                own_sp = sp;
            }
            (sp > before).then_some(())?;
        }
        Some(())
    }

    fn push_frozen(&mut self, pc: u64, chunk: &[u8], sp: u64) -> Option<u64> {
        let blob = self.blob_at(pc)?;
        if blob.kind != Kind::Stub {
            self.push_compiled(&blob, pc, Place::Call, &|offset| chunk.u64(sp + offset)).ok()?;
        }
        Some(blob.frame_bytes)
    }
}
