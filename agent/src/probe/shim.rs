//! Defines the probe class, and leads each thread's probes to its block.

use super::block::Block;
use crate::jvm::{self, Argument, Env, FieldId, Global, Local, Object, tool};
use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

pub const CLASS: &str = "java/lang/PprofProbe";
const BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/PprofProbe.class"));

/// `stackSize` is not used once a thread runs, so it can lead to the thread's block.
struct StackSizeField {
    thread_class: Global,
    /// `Thread.holder`, whose object has the field from JDK 19 on.
    holder: Option<FieldId>,
    owner: Global,
    field: FieldId,
}

static FIELD: OnceLock<Option<StackSizeField>> = OnceLock::new();
static DEFINED: OnceLock<Global> = OnceLock::new();
static ORIGIN: OnceLock<Block> = OnceLock::new();

/// The block at distance 0: where a thread's probes write if it has no block, or no one has led them to it.
pub fn origin() -> Block {
    *ORIGIN.get().expect("made before the class is defined")
}

/// What a thread's `stackSize` holds, to lead its probes to `block`.
pub fn distance(block: Block) -> u64 {
    block.address().wrapping_sub(origin().address()) as u64
}

pub fn is_portable() -> bool {
    FIELD.get().is_some_and(Option::is_none)
}

/// Defines the class, once. With `portable`, or on an unknown JVM, probes ask for their block through JNI.
pub fn define(env: &Env, portable: bool) -> Result<(), String> {
    if DEFINED.get().is_some() {
        return Ok(());
    }
    // An odd number of cache lines, new in each process, so that no stack size that a program asks for looks like
    // a distance.
    let shift = (RandomState::new().hash_one(0) as usize % (1 << 18) | 1) * 64;
    let origin =
        Block::low(shift).map_err(|error| format!("cannot reserve address space for counters: {error}"))?;
    let _ = ORIGIN.set(origin);
    FIELD.get_or_init(|| if portable { None } else { find_field(env) });
    let class = env.define_boot_class(c"java/lang/PprofProbe", &adapted(tool::facts().java_version)).map_err(|error| {
        format!("cannot define the probe class ({error}); if another copy of the agent is loaded, use that one")
    })?;
    let _ = DEFINED.set(env.keep(&class).ok_or("the JVM is out of memory")?);
    Ok(())
}

/// Waits until the JVM looks for natives in this library, which after an attach it does only once
/// `Agent_OnAttach` has returned. Trying the probe class itself would spoil it, since its initialiser needs them.
pub fn wait_for_natives(env: &Env) -> jvm::Result<()> {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/PprofProbe$Ready.class"));
    let class = env.define_boot_class(c"java/lang/PprofProbe$Ready", bytes)?;
    let deadline = Instant::now() + Duration::from_secs(10);
    loop {
        match env.call_static(&class, c"check", c"()V", &[]) {
            Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(2)),
            outcome => return outcome,
        }
    }
}

/// Initialises the class and binds its natives.
pub fn link(env: &Env) -> jvm::Result<()> {
    call(env, c"link", c"()V", &[])
}

pub fn call(
    env: &Env,
    name: &std::ffi::CStr,
    descriptor: &std::ffi::CStr,
    arguments: &[Argument],
) -> jvm::Result<()> {
    env.call_static(DEFINED.get().ok_or(jvm::Error::Missing("probe class"))?, name, descriptor, arguments)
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
    Some(StackSizeField { thread_class: env.keep(&thread)?, holder, owner, field })
}

pub fn reflect_field(env: &Env, holder: bool) -> Option<Local<'_>> {
    let found = FIELD.get()?.as_ref()?;
    let (class, field) =
        if holder { (&found.thread_class, found.holder?) } else { (&found.owner, found.field) };
    env.reflect_field(class, field).ok()
}

/// Makes the probes of a platform thread write to `block`, or to none of its own.
pub fn direct(env: &Env, thread: &Object, block: Option<Block>) {
    let Some(Some(found)) = FIELD.get() else { return };
    let value = block.map_or(0, distance);
    match found.holder.map(|holder| env.object_field(thread, holder)) {
        None => env.set_long_field(thread, found.field, value),
        Some(Some(holder)) => env.set_long_field(&holder, found.field, value),
        // The thread is virtual, or still in its own constructor.
        Some(None) => {}
    }
}

/// The class with its stand-ins renamed to what this JDK calls them.
fn adapted(java: u32) -> Vec<u8> {
    let (unsafe_class, annotations) = match java {
        ..=8 => ("sun/misc/Unsafe", "java/lang/invoke"),
        _ => ("jdk/internal/misc/Unsafe", "jdk/internal/vm/annotation"),
    };
    let hidden =
        if java < 13 { "java/lang/invoke/LambdaForm$Hidden" } else { "jdk/internal/vm/annotation/Hidden" };
    let renames = [
        ("stub/Unsafe", unsafe_class.to_string()),
        ("Lstub/Unsafe;", format!("L{unsafe_class};")),
        ("()Lstub/Unsafe;", format!("()L{unsafe_class};")),
        ("getReference", if java < 12 { "getObject" } else { "getReference" }.to_string()),
        ("stub/Carrier", "java/lang/Thread".to_string()),
        ("Lstub/ForceInline;", format!("L{annotations}/ForceInline;")),
        ("Lstub/DontInline;", format!("L{annotations}/DontInline;")),
        ("Lstub/Hidden;", format!("L{hidden};")),
    ];
    // JVMS 4.4.7: tag 1, a length, the text. Nothing in a class file depends on where a constant lies.
    let constant = |text: &str| [&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
    let mut bytes = BYTES.to_vec();
    keep_c1_from_inlining(&mut bytes);
    for (old, new) in renames {
        let old = constant(old);
        if let Some(at) = bytes.windows(old.len()).position(|window| window == old) {
            bytes.splice(at..at + old.len(), constant(&new));
        }
    }
    bytes
}

/// `sipush NOT_IN_C1`, which an `istore_n` follows.
const MARK: [u8; 3] = [0x11, 0x7A, 0x53];

/// Turns each mark into `jsr +3; pop`, and the class into one of version 49, which may have those (JVMS 4.9.1).
fn keep_c1_from_inlining(bytes: &mut [u8]) {
    bytes[7] = 49;
    for at in 0..bytes.len() - 3 {
        if bytes[at..at + 3] == MARK {
            bytes[at..at + 4].copy_from_slice(&[0xA8, 0, 3, 0x57]);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_mark_is_a_store_in_one_of_the_eight_inlined_hooks() {
        let marks = super::BYTES.windows(4).filter(|window| window[..3] == super::MARK);
        assert_eq!(marks.map(|mark| (0x3B..=0x3E).contains(&mark[3])).collect::<Vec<_>>(), [true; 8]);
    }

    #[test]
    fn no_stand_in_is_left() {
        assert!(super::BYTES.windows(5).any(|window| window == b"stub/"));
        for java in [8, 11, 25] {
            assert!(!super::adapted(java).windows(5).any(|window| window == b"stub/"));
        }
    }
}
