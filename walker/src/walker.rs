//! The walker of one JVM, with what it has learnt of that JVM's code.

use crate::chunks::{ChunkLayout, ChunkReader};
use crate::classes::Classes;
use crate::code_cache::CodeCache;
use crate::compiled::{CompiledCache, Namer};
use crate::cpu::{Cpu, Shape};
use crate::layout::Layout;
use crate::memory::{Memory, Values, address};
use crate::methods::{Frame, Method, MethodRef, Methods};
use crate::objects::Objects;
use crate::tables::{Exports, Tables};
use crate::unwind::{CallSites, End, Unwinder};
use crate::{Failure, Snapshot, ThreadLayout, Unsupported, limits};

pub struct Walker {
    cpu: Cpu,
    shape: Shape,
    layout: Layout,
    thread: ThreadLayout,
    objects: Objects,
    chunks: Option<ChunkLayout>,
    wrapper_anchor: u64,
    monitor_object: u64,
    code: CodeCache,
    methods: Methods,
    compiled: CompiledCache,
    sites: CallSites,
    top_compile_id: Option<u32>,
    top_osr_method: Option<MethodRef>,
}

impl Walker {
    /// For a JVM on this CPU that has been initialised. `exports` gives the address of a variable of its library.
    pub fn new(memory: &dyn Memory, exports: Exports) -> Result<Self, Unsupported> {
        Self::on(Cpu::default(), memory, exports)
    }

    pub fn on(cpu: Cpu, memory: &dyn Memory, exports: Exports) -> Result<Self, Unsupported> {
        let tables = Tables::read(memory, exports)?;
        let layout = Layout::new(&tables, memory)?;
        Ok(Self {
            cpu,
            shape: cpu.convention().shape(layout.version),
            thread: ThreadLayout::new(&tables)?,
            objects: Objects::new(&tables, memory, cpu, layout.version)?,
            chunks: ChunkLayout::new(&tables),
            wrapper_anchor: tables.get("JavaCallWrapper::_anchor")?,
            monitor_object: tables.get("ObjectMonitor::_object")?,
            code: CodeCache::new(&tables, memory)?,
            methods: Methods::default(),
            compiled: CompiledCache::default(),
            sites: CallSites::default(),
            top_compile_id: None,
            top_osr_method: None,
            layout,
        })
    }

    pub fn thread_layout(&self) -> ThreadLayout {
        self.thread
    }

    /// Fills `frames`, innermost first. A virtual thread's stack ends where its carrier's begins.
    /// After a failure there are no frames, except for [`Failure::TooDeep`].
    pub fn walk(
        &mut self,
        memory: &dyn Memory,
        snapshot: &Snapshot,
        frames: &mut Vec<Frame>,
    ) -> Result<(), Failure> {
        let code_bytes = self.compiled.bytes + self.sites.bytes() + self.code.cached_bytes();
        if self.methods.len() > limits::CACHED_METHODS || code_bytes > limits::CACHED_CODE_BYTES {
            (self.methods, self.compiled, self.sites) = Default::default();
            self.code.forget();
        }
        frames.clear();
        let classes = Classes { memory, layout: &self.layout };
        let mut unwinder = Unwinder {
            stack: snapshot,
            shape: self.shape,
            namer: Namer {
                cpu: self.cpu.convention(),
                classes,
                objects: &self.objects,
                methods: &mut self.methods,
                epoch: snapshot.epoch,
            },
            thread: &self.thread,
            wrapper_anchor: self.wrapper_anchor,
            code: &mut self.code,
            compiled: &mut self.compiled,
            sites: &mut self.sites,
            frames,
            top_compile_id: None,
            top_osr_method: None,
        };
        let outcome = unwinder.walk().and_then(|end| match end {
            End::Bottom => Ok(()),
            End::ReturnBarrier => unwinder.unwind_chunks(),
        });
        (self.top_compile_id, self.top_osr_method) = (unwinder.top_compile_id, unwinder.top_osr_method);
        outcome.inspect_err(|&failure| {
            if failure != Failure::TooDeep {
                frames.clear();
            }
        })
    }

    /// The JIT's number for the code that the last walk found interrupted, if that was compiled code.
    pub fn top_compile_id(&self) -> Option<u32> {
        self.top_compile_id
    }

    /// The method of that code, if the JIT made it for a call that was already looping (on-stack replacement).
    pub fn top_osr_method(&self) -> Option<&Method> {
        self.top_osr_method.map(|method| self.method(method))
    }

    /// The JIT's highest number so far. Takes a pass over all compiled code.
    pub fn newest_compile_id(&mut self, memory: &dyn Memory) -> u32 {
        self.code.newest_compile_id(memory, &self.layout.blob)
    }

    pub fn method(&self, method: MethodRef) -> &Method {
        self.methods.get(method)
    }

    /// The same frame, one byte of code earlier.
    pub fn just_before(&self, frame: Frame) -> Frame {
        self.methods.frame(frame.method, frame.bci.saturating_sub(1))
    }

    /// Of the method's class. The JVM keeps it only while an agent has the capability to ask for it.
    pub fn debug_extension(&self, memory: &dyn Memory, method: MethodRef) -> Option<String> {
        Classes { memory, layout: &self.layout }.debug_extension(self.methods.pool(method))
    }

    /// As HotSpot keeps them, with opcodes of its own.
    pub fn bytecodes(&self, memory: &dyn Memory, method: MethodRef) -> Option<Vec<u8>> {
        let code = self.methods.code(method);
        crate::memory::read_vec(memory, code.start, code.end - code.start)
    }

    pub fn set_tag(&mut self, method: MethodRef, tag: u32) {
        self.methods.get_mut(method).tag = Some(tag);
    }

    /// Succeeds while `carrier` runs a virtual thread that has yielded before. The reader serves for all threads.
    pub fn chunk_reader(&self, memory: &dyn Memory, carrier: u64) -> Option<ChunkReader> {
        self.chunk_reader_of(memory, self.chunks.as_ref()?.mounted_on(memory, self.objects, carrier)?)
    }

    /// The same, given the address of such a thread's object.
    pub fn chunk_reader_of(&self, memory: &dyn Memory, thread: u64) -> Option<ChunkReader> {
        self.chunks.as_ref()?.reader(Classes { memory, layout: &self.layout }, self.objects, address(thread))
    }

    /// The monitor that a blocked thread waits to enter.
    pub fn pending_monitor(&self, memory: &dyn Memory, thread: u64) -> Option<u64> {
        memory.pointer(address(thread) + self.thread.pending_monitor)
    }

    /// The class of the monitor's object. `None` if the collector has just moved it.
    pub fn monitor_class(&self, memory: &dyn Memory, monitor: u64) -> Option<String> {
        let reference = memory.pointer(address(monitor) + self.monitor_object)?;
        let object =
            if self.layout.version < 16 { reference } else { self.objects.handle(memory, reference)? };
        let class = self.objects.class_of(memory, object)?;
        self.objects.has_monitor(memory, object, monitor).then_some(())?;
        Classes { memory, layout: &self.layout }.name(class)
    }
}
