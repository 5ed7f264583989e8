//! Defines the probe class, and leads each thread's probes to its block.

use super::block::Block;
use super::blocks::Blocks;
use super::moves::Moves;
use super::shim_classes;
use crate::jvm::flags::Flags;
use crate::jvm::{self, Argument, Env, FieldId, FinalLong, Global, Local, Object, tool};
use std::ffi::CStr;
use std::sync::OnceLock;
use std::sync::atomic::{Ordering::Release, fence};
use std::time::{Duration, Instant};

pub const CLASS: &str = "java/lang/PprofProbe";

/// `stackSize` holds a distance shifted left by this. Should a thread that was not announced run an untested probe,
/// any size from -32 GB to 512 GB leads into the slack around the origin.
const SHIFT: u32 = 15;
const SLACK_BEFORE: usize = 1 << 20;
const SLACK_AFTER: usize = 1 << 24;

/// The table of moves is on the Java heap, and takes under a hundredth of this.
const LEAST_HEAP_FOR_MOVES: usize = 32 << 20;
const HEAP_FOR_MOVES: i32 = 256 << 10;

/// `stackSize` is not used once a thread runs, so it can lead to the thread's block.
struct StackSizeField {
    /// The class that reads it for the probes. Without one, they use `Unsafe`.
    reader: Option<Global>,
    /// The class that reads it in the carrier, from JDK 19 on.
    carrier_reader: Option<Global>,
    /// `Thread.holder`, whose object has the field from JDK 19 on.
    holder: Option<FieldId>,
    owner: Global,
    field: FieldId,
    /// The way to write it if it is final, as it is in the holder, and JNI is being checked.
    unchecked: Option<FinalLong>,
}

#[derive(Default)]
pub struct Shim {
    pub blocks: Blocks,
    pub moves: Moves,
    has_moves: OnceLock<bool>,
    field: OnceLock<Option<StackSizeField>>,
    defined: OnceLock<Global>,
    origin: OnceLock<Block>,
    spare: OnceLock<Block>,
}

impl Shim {
    /// The block at distance 0: where a thread's probes write if no one has led them to its own.
    pub fn origin(&self) -> Block {
        *self.origin.get().expect("made before the class is defined")
    }

    pub fn is_defined(&self) -> bool {
        self.defined.get().is_some()
    }

    /// Shared by the threads that could get no block, and never read. Unlike the origin, it passes the tag test.
    pub fn spare(&self) -> Block {
        *self.spare.get().expect("made before the class is defined")
    }

    /// What leads probes to `block`.
    pub fn distance(&self, block: Block) -> u64 {
        block.address().wrapping_sub(self.origin().address()) as u64
    }

    pub fn is_portable(&self) -> bool {
        self.field.get().is_some_and(Option::is_none)
    }

    pub fn has_moves(&self) -> bool {
        self.has_moves.get() == Some(&true)
    }

    /// Lets counters move, if the JVM has what that takes. It must come before `define`.
    pub(super) fn allow_moves(&self, env: &Env) {
        self.has_moves.get_or_init(|| {
            let has_intrinsic = env.find_class(c"java/lang/invoke/MethodHandleImpl").is_ok_and(|class| {
                env.has_static_method(&class, c"isCompileConstant", c"(Ljava/lang/Object;)Z")
            });
            let bytes = shim_classes::jit(tool::facts().java_version);
            // C1 compiles a method before its counters are busy, and its code would ask about a move for ever.
            has_intrinsic
                && !has_c1_alone()
                && Flags::find().and_then(|it| it.size("MaxHeapSize")) >= Some(LEAST_HEAP_FOR_MOVES)
                && env.check_heap(HEAP_FOR_MOVES).is_ok()
                && env.define_boot_class(c"java/lang/invoke/PprofJit", &bytes).is_ok()
        });
    }

    /// Defines the class, once. With `portable`, or on an unknown JVM, probes ask for their block through JNI.
    pub(super) fn define(&self, env: &Env, portable: bool) -> Result<(), String> {
        if self.is_defined() {
            return Ok(());
        }
        // An odd number of cache lines, new in each process, so that no stack size that a program asks for looks like
        // a distance.
        let random = (fastrand::usize(..1 << 18) | 1) * 64;
        let no_room = |error| format!("cannot get address space for counters: {error}");
        if self.origin.get().is_none() {
            let _ = self.origin.set(self.blocks.add_low(random, SLACK_BEFORE, SLACK_AFTER).map_err(no_room)?);
        }
        if self.spare.get().is_none() {
            let _ = self.spare.set(self.blocks.add().map_err(no_room)?);
        }
        let bytes = shim_classes::probe(tool::facts().java_version, has_c1_alone());
        let class = env.define_boot_class(c"java/lang/PprofProbe", &bytes).map_err(|error| {
            format!("cannot define the probe class ({error}); if another copy of the agent is loaded, use that one")
        })?;
        self.field.get_or_init(|| if portable { None } else { find_field(env) });
        let _ = self.defined.set(env.keep(&class).ok_or("the JVM is out of memory")?);
        Ok(())
    }

    /// Waits until the JVM looks for natives in this library, which after an attach it does only once
    /// `Agent_OnAttach` has returned.
    pub(super) fn wait_for_natives(&self, env: &Env) -> jvm::Result<()> {
        const NAME: &CStr = c"java/lang/PprofProbe$Ready";
        // An earlier attempt may have defined it.
        let class = env.define_boot_class(NAME, shim_classes::READY).or_else(|_| env.find_class(NAME))?;
        let deadline = Instant::now() + Duration::from_secs(10);
        loop {
            match env.call_static(&class, c"check", c"()V", &[]) {
                Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(2)),
                outcome => return outcome,
            }
        }
    }

    /// Initialises the class and binds its natives.
    pub(super) fn link(&self, env: &Env) -> jvm::Result<()> {
        self.call(env, c"link", c"()V", &[])
    }

    pub fn class(&self) -> Option<&Object> {
        self.defined.get().map(|class| &**class)
    }

    pub fn call(&self, env: &Env, name: &CStr, descriptor: &CStr, arguments: &[Argument]) -> jvm::Result<()> {
        env.call_static(
            self.defined.get().ok_or(jvm::Error::Missing("probe class"))?,
            name,
            descriptor,
            arguments,
        )
    }

    /// For the class's initialiser, which a thread of the program may run before `define` has returned.
    fn found(&self) -> Option<&StackSizeField> {
        self.field.wait().as_ref()
    }

    pub fn new_reader<'e>(&self, env: &'e Env, by_carrier: bool) -> Option<Local<'e>> {
        let found = self.found()?;
        env.allocate(if by_carrier { &found.carrier_reader } else { &found.reader }.as_ref()?).ok()
    }

    /// `Thread.stackSize`, where that is the field.
    pub fn reflect_field<'e>(&self, env: &'e Env) -> Option<Local<'e>> {
        let found = self.found().filter(|found| found.holder.is_none())?;
        env.reflect_field(&found.owner, found.field).ok()
    }

    /// Makes the probes of a platform thread write to `block`, or to none of its own.
    pub(super) fn direct(&self, env: &Env, thread: &Object, block: Option<Block>) {
        let Some(Some(found)) = self.field.get() else { return };
        let value = block.map_or(0, |block| self.distance(block)) << SHIFT;
        // JNI stores without ordering, and another thread must not find the block before its contents.
        fence(Release);
        match found.holder.map(|holder| env.object_field(thread, holder)) {
            None => env.set_long_field(thread, found.field, value),
            Some(Some(holder)) => {
                if found.unchecked.as_ref().is_none_or(|field| field.set(env, &holder, value).is_err()) {
                    env.set_long_field(&holder, found.field, value);
                }
            }
            // The thread is virtual, or still in its own constructor.
            Some(None) => {}
        }
    }

    /// `Thread.holder`, if JNI may write that final field without a warning.
    pub(super) fn writable_holder(&self) -> Option<FieldId> {
        self.field.get()?.as_ref().filter(|found| found.unchecked.is_none())?.holder
    }

    /// For a thread that could get no block. Like `direct`, it does nothing before the class is defined.
    pub(super) fn direct_to_spare(&self, env: &Env, thread: &Object) {
        self.direct(env, thread, self.spare.get().copied());
    }
}

fn has_c1_alone() -> bool {
    Flags::find().is_some_and(|flags| flags.has_c1_alone())
}

fn find_field(env: &Env) -> Option<StackSizeField> {
    Some(&tool::facts().vm_name).filter(|name| name.contains("OpenJDK") || name.contains("HotSpot"))?;
    let thread = env.find_class(c"java/lang/Thread").ok()?;
    let (holder, owner) = if tool::facts().java_version >= 19 {
        let holder = env.field(&thread, c"holder", c"Ljava/lang/Thread$FieldHolder;").ok()?;
        env.has_static_method(&thread, c"currentCarrierThread", c"()Ljava/lang/Thread;").then_some(())?;
        (Some(holder), env.keep(&*env.find_class(c"java/lang/Thread$FieldHolder").ok()?)?)
    } else {
        (None, env.keep(&thread)?)
    };
    let field = env.field(&owner, c"stackSize", c"J").ok()?;
    let (reader, carrier_reader) = match holder {
        None => (define_reader(env, &thread, "inThread"), None),
        Some(_) => {
            (Some(define_reader(env, &thread, "inHolder")?), Some(define_reader(env, &thread, "inCarrier")?))
        }
    };
    let is_checked =
        holder.is_some() && Flags::find().and_then(|flags| flags.is_on("CheckJNICalls")) == Some(true);
    let unchecked = is_checked.then(|| FinalLong::find(env, &owner, field).ok()).flatten();
    Some(StackSizeField { reader, carrier_reader, holder, owner, field, unchecked })
}

fn define_reader(env: &Env, thread: &Object, method: &str) -> Option<Global> {
    const FIRST_WITH_HIDDEN_CLASSES: u32 = 15;
    let java = Some(tool::facts().java_version).filter(|&java| java >= FIRST_WITH_HIDDEN_CLASSES)?;
    let bytes = shim_classes::reader(java, method);
    env.keep(&*env.define_nestmate(thread, "java/lang/PprofProbeReader", &bytes).ok()?)
}
