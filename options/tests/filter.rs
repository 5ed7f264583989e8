use pprof_options::{Loader, Options, Pattern, Verdict, glob_matches};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// "in", "out", or the label of the exclude.
fn verdict(options: &str, loader: Loader, method: &str) -> String {
    let (class, name) = method.rsplit_once('.').unwrap();
    let filter = Options::parse(options).unwrap().filter;
    let narrowed = filter.class(class, loader);
    match narrowed.method(name) {
        Verdict::In => {
            assert!(narrowed.any() && (loader != Loader::Jdk || filter.names_jdk()), "{options} {method}");
            "in".into()
        }
        Verdict::Excluded(pattern) => format!("[{}]", pattern.label_for(class)),
        Verdict::Out => "out".into(),
    }
}

#[test]
fn patterns_name_packages_classes_and_methods() {
    for (pattern, class, method, expected) in [
        ("org.jdom", "org.jdom.input.Sax", "run", true),
        ("org/jdom/", "org.jdom.Element", "run", true),
        ("org.jdom.**", "org.jdom.Element", "run", true),
        ("org.jdom", "org.jdom2.Element", "run", false),
        ("org.jdom.*", "org.jdom2.Element", "run", false),
        ("org.jdom*", "org.jdom2.Element", "run", true),
        ("a.B", "a.B$1", "run", true),
        ("a.B", "a.Bc", "run", false),
        ("a.B.C", "a.B$C", "run", true),
        ("a.B.C.run", "a.B$C", "run", true),
        ("a.B.run", "a.B", "run", true),
        ("a.B.run", "a.B", "runs", false),
        ("a.B.run", "a.B$C", "run", false),
        ("a.B.run", "a.B$run$1", "invoke", false),
        ("a.B::run", "a.B", "run", true),
        ("a.B#run", "a.B.run.C", "run", false),
        ("a.B.<init>", "a.B", "<init>", true),
        ("*.get*", "a.B", "getName", true),
        ("*Service", "a.MailService", "run", true),
        ("*Service", "a.B", "getService", false),
        ("a.*.impl", "a.x.y.impl.C", "run", true),
        ("*", "Main", "main", true),
        ("größe", "größe.Maß", "run", true),
    ] {
        let parsed = Pattern::parse(pattern).unwrap();
        assert_eq!(parsed.matches(class, method), expected, "{pattern} on {class}.{method}");
        assert_eq!(parsed.to_string(), pattern);
    }
}

#[test]
fn the_most_specific_pattern_wins() {
    for (options, method, expected) in [
        ("include=a", "b.C.m", "out"),
        ("include=a,exclude=a.b", "a.b.c.D.m", "[a.b]"),
        ("exclude=a,include=a.b", "a.b.C.m", "in"),
        ("include=a,exclude=a.*", "a.C.m", "[a]"),
        ("include=com.acme.service,exclude=*Test", "com.acme.service.ATest$1.m", "[com.acme.service.ATest]"),
        ("include=a.ATest,exclude=*Test", "a.ATest.m", "in"),
        ("include=com.acme.LongName,exclude=*.m", "com.acme.LongName.m", "[com.acme.LongName]"),
        ("exclude=a.B,include=a.B.m", "a.B.m", "in"),
        ("exclude=a.B,include=a.B.m", "a.B.n", "[a.B]"),
        ("exclude=org.jdom*", "org.jdom2.x.E.m", "[org.jdom2]"),
        ("exclude=*", "a.b.C.m", "[a.b]"),
    ] {
        assert_eq!(verdict(options, Loader::System, method), expected, "{options} on {method}");
    }
}

#[test]
fn only_the_jdks_own_classes_are_out_by_default() {
    use Loader::*;
    for (options, loader, method, expected) in [
        ("", Other, "javax.servlet.GenericServlet.init", "in"),
        ("", System, "com.sun.xml.bind.Util.m", "in"),
        ("", System, "com.sun.tools.xjc.Driver.m", "in"),
        ("", System, "jakarta.el.Util.m", "in"),
        ("", System, "sunflow.Main.m", "in"),
        ("", System, "com.sun.tools.javac.Main.m", "out"),
        ("", Other, "jdk.internal.reflect.GeneratedMethodAccessor1.invoke", "out"),
        ("", Other, "sun.reflect.GeneratedMethodAccessor1.invoke", "out"),
        ("", Other, "jdk.proxy2.$Proxy3.m", "out"),
        ("", Other, "com.sun.proxy.$Proxy3.m", "out"),
        ("", Jdk, "boot.Appended.m", "out"),
        ("include=java.util", Jdk, "java.util.HashMap.get", "in"),
        ("include=java.util", Jdk, "java.lang.String.length", "out"),
        ("include=java.util", System, "app.Main.main", "out"),
        ("include=java.util:*", System, "app.Main.main", "in"),
        ("include=java.util:*", Jdk, "java.lang.String.length", "out"),
        ("include=java.util,exclude=*.get", Jdk, "java.util.HashMap.get", "[java.util.HashMap]"),
        ("include=com", Jdk, "com.sun.org.apache.X.m", "out"),
        ("include=com.sun.tools.javac", System, "com.sun.tools.javac.Main.m", "in"),
        ("exclude=*.get", Jdk, "java.util.HashMap.get", "out"),
        ("defaults=off", System, "com.sun.tools.javac.Main.m", "in"),
        ("defaults=off", Jdk, "java.util.HashMap.get", "out"),
        ("loaders=all", Jdk, "boot.Appended.m", "in"),
        ("loaders=all", Jdk, "javax.swing.JButton.m", "out"),
        ("loaders=all,defaults=off", Jdk, "java.util.HashMap.get", "in"),
        ("loaders=system", Other, "app.Plugin.m", "out"),
        ("loaders=system", System, "app.Main.m", "in"),
    ] {
        assert_eq!(verdict(options, loader, method), expected, "{options} on {method}");
    }
    for options in ["", "include=com:*:javax.servlet", "exclude=java.util", "defaults=off"] {
        assert!(!Options::parse(options).unwrap().filter.names_jdk(), "{options}");
    }
}

#[test]
fn patterns_that_matched_nothing_are_known() {
    let filter = Options::parse("include=a:b:c.D.m:c.D.typo,exclude=a.X:java.util").unwrap().filter;
    assert!(!filter.class("z.Z", Loader::System).any());
    assert!(filter.class("a.B", Loader::System).any());
    filter.class("c.D", Loader::System).method("m");
    let unmatched: Vec<_> = filter.unmatched().iter().map(ToString::to_string).collect();
    assert_eq!(unmatched, ["b", "c.D.typo", "a.X"]);
}

fn slow_glob(glob: &[char], text: &[char]) -> bool {
    match glob {
        [] => text.is_empty(),
        ['*', rest @ ..] => (0..=text.len()).any(|skipped| slow_glob(rest, &text[skipped..])),
        [c, rest @ ..] => text.first().is_some_and(|t| c == t || *c == '?') && slow_glob(rest, &text[1..]),
    }
}

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn globs_agree_with_their_definition(glob in "[aé*?]{0,6}", text in "[aé*]{0,6}") {
        prop_assert_eq!(glob_matches(&glob, &text), slow_glob(&chars(&glob), &chars(&text)));
    }

    #[test]
    fn a_pattern_covers_what_lies_inside_a_name_that_it_matches(
        glob in r"([aé*]{1,2}\.){0,2}[aé*]?[aé]\*?",
        class in r"([aé]{1,2}[.$]){0,3}[aé]{1,2}",
    ) {
        let ends = class.match_indices(['.', '$']).map(|(at, _)| at).chain([class.len()]);
        let expected = ends.into_iter().any(|end| slow_glob(&chars(&glob), &chars(&class[..end])));
        let pattern = Pattern::parse(&glob).unwrap();
        prop_assert_eq!(pattern.matches(&class, "other"), expected);
        prop_assert!(!expected || pattern.may_match_class(&class));
        prop_assert!(class.starts_with(&pattern.label_for(&class)));
    }
}
