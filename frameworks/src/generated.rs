//! Names that the JVM and libraries make up at run time differ from run to run. Here the part that varies
//! becomes `*`.

use Marks::{Other, Proxy};
use std::borrow::Cow;
use std::sync::LazyLock;

type Accepts = fn(char) -> bool;

const NUMBER: Accepts = |c| c.is_ascii_digit();
const HASH: Accepts = |c| c.is_ascii_hexdigit() || c == '_';
const WORD: Accepts = |c| c.is_ascii_alphanumeric();
const BASE_36: Accepts = |c| c.is_ascii_digit() || c.is_ascii_lowercase();
/// `$12/0x0000000800c03000`, `/0x00007f10`, `$3/1418481495`
const ADDRESS: Accepts = |c| c.is_ascii_hexdigit() || matches!(c, 'x' | '$' | '/' | '.');

const NOTHING: Accepts = |_| false;

#[derive(Clone, Copy, PartialEq)]
enum Marks {
    /// A class that passes calls on, and has no source.
    Proxy,
    Other,
}

/// A piece of a generated name, what the varying part after it is made of, and what it marks.
const MARKERS: &[(&str, Accepts, Marks)] = &[
    // The JDK
    ("$$Lambda", ADDRESS, Proxy),
    ("/0x", HASH, Other),
    (".0x", HASH, Other),
    ("$Proxy", NUMBER, Proxy),
    ("jdk.proxy", NUMBER, Other),
    ("jdk/proxy", NUMBER, Other),
    ("GeneratedMethodAccessor", NUMBER, Other),
    ("ConstructorAccessor", NUMBER, Other),
    ("Script$Recompilation$", NUMBER, Other),
    // CGLIB, Spring, Guice, Weld and Quarkus
    ("CGLIB$$", HASH, Proxy),
    ("$$FastClass", NOTHING, Proxy),
    ("$$FastClass$$", HASH, Proxy),
    ("ByGuice$$", HASH, Proxy),
    ("CGLIB$STATICHOOK", NUMBER, Other),
    ("_Accessor_", BASE_36, Proxy),
    ("_Instantiator_", BASE_36, Proxy),
    ("spel.Ex", NUMBER, Other),
    ("spel/Ex", NUMBER, Other),
    ("$CompiledExpression", NUMBER, Other),
    ("$$_Weld", NOTHING, Proxy),
    ("_ClientProxy", NOTHING, Proxy),
    // Byte Buddy, and Mockito and Hibernate through it
    ("$ByteBuddy$", WORD, Proxy),
    ("$auxiliary$", WORD, Proxy),
    ("$accessor$", WORD, Other),
    ("$original$", WORD, Other),
    ("$MockitoMock$", WORD, Proxy),
    ("$MockitoModuleProbe$", WORD, Other),
    ("$HibernateProxy", NOTHING, Proxy),
    ("$HibernateProxy$", WORD, Proxy),
    ("$HibernateBasicProxy$", WORD, Other),
    ("$HibernateInstantiator", NOTHING, Proxy),
    ("$HibernateInstantiator$", WORD, Proxy),
    ("$HibernateAccessOptimizer", NOTHING, Proxy),
    ("$HibernateAccessOptimizer$", WORD, Proxy),
    ("$HibernateAccessOptimizerBridge$", WORD, Proxy),
    ("$SpockMock$", WORD, Other),
    // Javassist, EasyMock, Fastjson, Clojure and Rhino
    ("_$$_", NOTHING, Proxy),
    ("_$$_jvst", HASH, Proxy),
    ("_$$_javassist_", HASH, Proxy),
    ("$$$EasyMock$", NUMBER, Other),
    ("ASMSerializer_", NUMBER, Other),
    ("ASMDeserializer_", NUMBER, Other),
    ("$eval", NUMBER, Other),
    ("javascript.gen.c", NUMBER, Other),
];

/// The markers that a name may have, by their first three bytes. Most names have none, which one pass shows.
fn likely_markers(name: &str) -> impl Iterator<Item = &'static (&'static str, Accepts, Marks)> + use<> {
    /// For each of those places and each byte, a bit for each marker that has it there.
    static STARTS: LazyLock<[[u64; 256]; 3]> = LazyLock::new(|| {
        const { assert!(MARKERS.len() <= 64) };
        let mut starts = [[0; 256]; 3];
        for (bit, (marker, ..)) in MARKERS.iter().enumerate() {
            starts
                .iter_mut()
                .zip(marker.bytes())
                .for_each(|(place, byte)| place[usize::from(byte)] |= 1 << bit);
        }
        starts
    });
    let [first, second, third] = &*STARTS;
    let starting =
        |it: &[u8]| first[usize::from(it[0])] & second[usize::from(it[1])] & third[usize::from(it[2])];
    let bits = name.as_bytes().windows(3).fold(0, |bits, it| bits | starting(it));
    let indexes = bits.trailing_zeros()..u64::BITS - bits.leading_zeros();
    indexes.filter(move |it| bits >> it & 1 == 1).map(|it| &MARKERS[it as usize])
}

/// Whether the class was generated to pass calls on, and has no source.
pub fn is_proxy(class: &str) -> bool {
    // A person may nest a `ProxyFactory`; the JDK numbers its proxies.
    let is_written = |rest: &str| rest.is_empty() || rest.starts_with(char::is_alphabetic);
    let has = |mark| class.split_once(mark).is_some_and(|(_, rest)| mark != "$Proxy" || !is_written(rest));
    likely_markers(class).any(|&(mark, _, marks)| marks == Proxy && has(mark))
}

/// The probe class, and the JDK's methods with `@Hidden`, which the JVM does not export.
pub fn is_left_out_of_traces(class: &str, method: &str) -> bool {
    match class {
        "java.lang.Thread" => method == "runWith",
        "jdk.internal.vm.Continuation" => matches!(method, "enter" | "enter0" | "yield" | "yield0"),
        "java.lang.VirtualThread" => method == "yieldContinuation",
        "jdk.internal.reflect.DirectMethodHandleAccessor" => method == "invokeImpl",
        "java.lang.VirtualThread$VThreadContinuation$1" => true,
        _ => {
            class.starts_with("java.lang.PprofProbe")
                || class.starts_with("java.lang.invoke.") && class.ends_with("$Holder")
        }
    }
}

/// Works on a class's name, a method's name or a descriptor.
pub fn stable_name(name: &str) -> Cow<'_, str> {
    let mut name = Cow::Borrowed(name);
    for &(marker, accepts, _) in likely_markers(&name) {
        if name.contains(marker) {
            name = starred(&name, marker, accepts).into();
        }
    }
    // Some JVMs name a lambda's class after its body, and then number it: `A$$Lambda$lambda$run$2$1840517734.0x*`.
    if let Cow::Owned(marked) = &name
        && let Some((outer, lambda)) = marked.split_once("$$Lambda$")
        && let Some((body, number)) = lambda.rsplit_once('$')
        && number.starts_with(NUMBER)
        && number.trim_start_matches(ADDRESS).trim_end_matches('*').is_empty()
    {
        name = format!("{outer}$$Lambda${body}$*").into();
    }
    // JDK 8 to 15 put proxies in a package of another name.
    if name.contains("com.sun.proxy.") { name.replace("com.sun.proxy.", "jdk.proxy*.").into() } else { name }
}

/// A frame of another profiler's that stands for a thread or a process, without the ids and the pool's numbers in it:
/// async-profiler's `[main tid=4101]`, py-spy's `thread (4101)` and `process 17:"app"`, and perf's `java-17/4101`.
pub fn stable_frame(frame: &str) -> Cow<'_, str> {
    let is_id = |text: &str| text == "?" || !text.is_empty() && text.chars().all(NUMBER);
    let ids = frame.rsplit_once('-').and_then(|(_, ids)| ids.split_once('/'));
    if frame.starts_with('[') && frame.contains("tid=")
        || ids.is_some_and(|(pid, tid)| is_id(pid) && is_id(tid))
    {
        return without_numbers(frame).into();
    }
    match ["thread (", "process "].into_iter().find(|start| frame.starts_with(start)) {
        Some(start) => starred(frame, start, ADDRESS).into(),
        None => stable_name(frame),
    }
}

/// `pool-*-thread-*` for `pool-3-thread-12`
pub fn without_numbers(name: &str) -> String {
    let mut family: Vec<char> = name.chars().map(|c| if c.is_ascii_digit() { '*' } else { c }).collect();
    family.dedup_by(|a, b| *a == '*' && *b == '*');
    family.into_iter().collect()
}

fn starred(name: &str, marker: &str, accepts: Accepts) -> String {
    let mut pieces = name.split(marker);
    let mut stable = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(accepts);
        let varies = rest.len() < piece.len() && !rest.starts_with(char::is_alphanumeric);
        stable.extend(if varies { [marker, "*", rest] } else { [marker, "", piece] });
    }
    stable
}

/// The name of a compiler's synthetic method without its number, which shifts when the class is edited:
/// `lambda$main$` for `lambda$main$3`.
pub fn unnumbered(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(NUMBER);
    let is_synthetic = ["lambda$", "$lambda-", "$anonfun$", "access$"].iter().any(|it| stem.contains(it));
    (is_synthetic && stem.len() < name.len()).then_some(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_names_match_across_runs() {
        for (one, another) in [
            ("a.B$$Lambda$12/0x0000000800c03000", "a.B$$Lambda/0x00007f10"),
            ("a.B$$Lambda$3/1418481495", "a.B$$Lambda$7.99"),
            ("com.sun.proxy.$Proxy12", "jdk.proxy2.$Proxy5"),
            ("a.B$$Lambda$lambda$open$2$1840517734.0x0200a4", "a.B$$Lambda$lambda$open$2$307712.0x0301f8"),
            ("a.B$$Lambda$close$1840517734/771", "a.B$$Lambda$close$307712/0x0301f8"),
            ("a.$Proxy1", "a.$Proxy20"),
            (
                "jdk.internal.reflect.GeneratedMethodAccessor4",
                "jdk.internal.reflect.GeneratedMethodAccessor17",
            ),
            ("a.B$$EnhancerBySpringCGLIB$$1f2e", "a.B$$EnhancerBySpringCGLIB$$9a0b_2"),
            ("(La/B$MockitoMock$Zq81;La/B$MockitoMock$7;)V", "(La/B$MockitoMock$1k;La/B$MockitoMock$x;)V"),
            ("a.Book$HibernateInstantiator$pg39io3Y", "a.Book$HibernateInstantiator$XkQzRwab"),
            ("a.Book$HibernateAccessOptimizer$0aB3dE9z", "a.Book$HibernateAccessOptimizer$u7PqLm2N"),
            ("a.B$HibernateBasicProxy$Zq81aaaa$auxiliary$1k", "a.B$HibernateBasicProxy$7bbbbbbb$auxiliary$x"),
            ("a.B$$FastClassBySpringCGLIB$$1f2e", "a.B$$FastClassBySpringCGLIB$$77"),
            ("a.B$$EnhancerByMockitoWithCGLIB$$1f2e", "a.B$$EnhancerByMockitoWithCGLIB$$c0ffee"),
            ("a.Book_Accessor_5lrv3q", "a.Book_Accessor_yo0k1"),
            ("get$original$Zq81aaaa$accessor$1k", "get$original$7bbbbbbb$accessor$x"),
            ("user$eval12", "user$eval140"),
        ] {
            assert_eq!(stable_name(one), stable_name(another));
            assert_eq!(stable_name(&stable_name(one)), stable_name(one));
        }
    }

    #[test]
    fn threads_and_processes_match_across_runs() {
        for (one, another) in [
            ("[main tid=4101]", "[main tid=5771]"),
            ("[pool-1-thread-3 tid=7]", "[pool-2-thread-1 tid=90]"),
            ("thread (0x7F3A): MainThread", "thread (0x7EB0): MainThread"),
            ("process 17:\"python a.py\"", "process 301:\"python a.py\""),
            ("java-17/4101", "java-20/21"),
        ] {
            assert_eq!(stable_frame(one), stable_frame(another));
        }
        assert_ne!(stable_frame("sha1_block"), stable_frame("sha256_block"));
        assert_ne!(
            stable_name("A$$Lambda$lambda$open$2$18.0x1"),
            stable_name("A$$Lambda$lambda$open$3$18.0x1")
        );
    }

    #[test]
    fn names_that_people_wrote_stay() {
        for name in
            ["a.B$ProxyFactory", "a.B$Proxy2Target", "a.B$1", "a.Base64", "a$evaluate", "lambda$main$0"]
        {
            assert_eq!(stable_name(name), name);
        }
    }
}
