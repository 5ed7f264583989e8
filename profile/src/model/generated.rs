//! Names that the JVM and libraries make up at run time differ from run to run. Here the part that varies
//! becomes `*`.

use std::borrow::Cow;

type Accepts = fn(char) -> bool;

const NUMBER: Accepts = |c| c.is_ascii_digit();
const HASH: Accepts = |c| c.is_ascii_hexdigit() || c == '_';
const WORD: Accepts = |c| c.is_ascii_alphanumeric();
const BASE_36: Accepts = |c| c.is_ascii_digit() || c.is_ascii_lowercase();
/// `$12/0x0000000800c03000`, `/0x00007f10`, `$3/1418481495`
const ADDRESS: Accepts = |c| c.is_ascii_hexdigit() || matches!(c, 'x' | '$' | '/' | '.');

/// What comes before the part that varies, and what that part is made of.
const MARKERS: &[(&str, Accepts)] = &[
    // The JDK
    ("$$Lambda", ADDRESS),
    ("/0x", HASH),
    (".0x", HASH),
    ("$Proxy", NUMBER),
    ("jdk.proxy", NUMBER),
    ("jdk/proxy", NUMBER),
    ("GeneratedMethodAccessor", NUMBER),
    ("ConstructorAccessor", NUMBER),
    ("Script$Recompilation$", NUMBER),
    // CGLIB, Spring and Guice
    ("CGLIB$$", HASH),
    ("$$FastClass$$", HASH),
    ("ByGuice$$", HASH),
    ("CGLIB$STATICHOOK", NUMBER),
    ("_Accessor_", BASE_36),
    ("_Instantiator_", BASE_36),
    ("spel.Ex", NUMBER),
    ("spel/Ex", NUMBER),
    ("$CompiledExpression", NUMBER),
    // Byte Buddy, and Mockito and Hibernate through it
    ("$ByteBuddy$", WORD),
    ("$auxiliary$", WORD),
    ("$accessor$", WORD),
    ("$original$", WORD),
    ("$MockitoMock$", WORD),
    ("$MockitoModuleProbe$", WORD),
    ("$HibernateProxy$", WORD),
    ("$HibernateBasicProxy$", WORD),
    ("$HibernateInstantiator$", WORD),
    ("$HibernateAccessOptimizer$", WORD),
    ("$HibernateAccessOptimizerBridge$", WORD),
    ("$SpockMock$", WORD),
    // Javassist, EasyMock, Fastjson, Clojure and Rhino
    ("_$$_jvst", HASH),
    ("_$$_javassist_", HASH),
    ("$$$EasyMock$", NUMBER),
    ("ASMSerializer_", NUMBER),
    ("ASMDeserializer_", NUMBER),
    ("$eval", NUMBER),
    ("javascript.gen.c", NUMBER),
];

/// Works on a class's name, a method's name or a descriptor.
pub(crate) fn stable_name(name: &str) -> Cow<'_, str> {
    let mut name = Cow::Borrowed(name);
    for &(marker, accepts) in MARKERS {
        if name.contains(marker) {
            name = starred(&name, marker, accepts).into();
        }
    }
    // JDK 8 to 15 put proxies in a package of another name.
    if name.contains("com.sun.proxy.") { name.replace("com.sun.proxy.", "jdk.proxy*.").into() } else { name }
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
pub(crate) fn unnumbered(name: &str) -> Option<&str> {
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
    fn names_that_people_wrote_stay() {
        for name in
            ["a.B$ProxyFactory", "a.B$Proxy2Target", "a.B$1", "a.Base64", "a$evaluate", "lambda$main$0"]
        {
            assert_eq!(stable_name(name), name);
        }
    }
}
