//! The compiled classes of the shim, made fit for the running JDK.

const PROBE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/PprofProbe.class"));
const READER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/PprofProbeReader.class"));
const JIT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/invoke/PprofJit.class"));
pub const READY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/PprofProbe$Ready.class"));

pub fn probe(java: u32, has_c1_alone: bool) -> Vec<u8> {
    let mut bytes = adapted(PROBE, java);
    if !has_c1_alone {
        keep_c1_from_inlining(&mut bytes);
    }
    bytes
}

/// The reader that finds a distance by this one of its methods.
pub fn reader(java: u32, method: &str) -> Vec<u8> {
    let mut bytes = adapted(READER, java);
    rename(&mut bytes, method, "distance");
    bytes
}

pub fn jit(java: u32) -> Vec<u8> {
    adapted(JIT, java)
}

/// The class with its stand-ins renamed to what this JDK calls them.
fn adapted(class: &[u8], java: u32) -> Vec<u8> {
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
        ("stub/OpenThread", "java/lang/Thread".to_string()),
        ("()Lstub/OpenThread;", "()Ljava/lang/Thread;".to_string()),
        ("stub/OpenMethodHandleImpl", "java/lang/invoke/MethodHandleImpl".to_string()),
        ("stub/Holder", "java/lang/Thread$FieldHolder".to_string()),
        ("Lstub/Holder;", "Ljava/lang/Thread$FieldHolder;".to_string()),
        ("Lstub/ForceInline;", format!("L{annotations}/ForceInline;")),
        ("Lstub/DontInline;", format!("L{annotations}/DontInline;")),
        ("Lstub/Stable;", format!("L{annotations}/Stable;")),
        ("Lstub/Hidden;", format!("L{hidden};")),
    ];
    let mut bytes = class.to_vec();
    renames.iter().for_each(|(old, new)| rename(&mut bytes, old, new));
    bytes
}

fn rename(class: &mut Vec<u8>, old: &str, new: &str) {
    // JVMS 4.4.7: tag 1, a length, the text. Nothing in a class file depends on where a constant lies.
    let constant = |text: &str| [&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
    let old = constant(old);
    if let Some(at) = class.windows(old.len()).position(|window| window == old) {
        class.splice(at..at + old.len(), constant(new));
    }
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
    fn each_mark_is_a_store_in_one_of_the_seven_inlined_hooks() {
        let marks = super::PROBE.windows(4).filter(|window| window[..3] == super::MARK);
        assert_eq!(marks.map(|mark| (0x3B..=0x3E).contains(&mark[3])).collect::<Vec<_>>(), [true; 7]);
    }

    #[test]
    fn no_stand_in_is_left() {
        let has_stand_in = |class: &[u8]| class.windows(5).any(|window| window == b"stub/");
        for class in [super::PROBE, super::READER, super::JIT] {
            assert!(has_stand_in(class));
            assert!([8, 11, 25].iter().all(|&java| !has_stand_in(&super::adapted(class, java))));
        }
    }
}
