//! Every class of the JDKs and of the benchmark's libraries.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pprof_bytecode::{Class, Outcome, Plan};
use pprof_testkit::{Jdk, maven_jars, run};

use crate::jar;
use crate::judge::{
    Classes, HOOKS, Judge, assert_identity, classes_under, counted, framed, lined, rewrite, seam, write_jar,
};
use crate::tables::Tables;

/// Probes classes, and keeps count of what became of their methods.
#[derive(Default)]
pub struct Tally {
    methods: u32,
    pub outcomes: BTreeMap<String, usize>,
    pub skipped: Vec<String>,
}

impl Tally {
    pub fn probe(&mut self, classes: &Classes, hooks: &str, plan: fn(u32) -> Plan<'static>) -> Classes {
        classes
            .iter()
            .map(|(name, bytes)| (name.clone(), self.probe_class(name, bytes, hooks, plan)))
            .collect()
    }

    fn probe_class(
        &mut self,
        name: &str,
        bytes: &[u8],
        hooks: &str,
        plan: fn(u32) -> Plan<'static>,
    ) -> Vec<u8> {
        let mut tables =
            Tables { next_slot: [0, 1000, 100_000][self.methods as usize % 3], ..Tables::default() };
        let rewritten = Class::parse(bytes).unwrap().rewrite_with_counters(hooks, &mut tables, |method| {
            self.methods += 1;
            // Ids of every width, so that the code moves by every remainder of four.
            let id = [1, 100, 1000, 100_000 + self.methods][self.methods as usize % 4];
            // A finalizer that is no longer empty would make every object wait for it.
            if method.name == b"finalize" && method.code_len == 1 { Plan::Keep } else { plan(id) }
        });
        let rewritten = rewritten.unwrap_or_else(|error| panic!("{name}: {error}"));
        for outcome in rewritten.outcomes {
            if let Outcome::Skipped(reason) = &outcome {
                self.skipped.push(format!("{name}: {reason}"));
            }
            *self.outcomes.entry(format!("{outcome:?}")).or_default() += 1;
        }
        rewritten.bytes
    }
}

pub fn names(classes: &Classes) -> Vec<&str> {
    let names = classes.iter().map(|(name, _)| name.as_str());
    names.filter(|name| !name.starts_with("META-INF/") && *name != "module-info").collect()
}

/// Asserts that probes changed no verdict, and returns how many classes passed the verifier.
pub fn assert_same_verdicts(
    names: &[&str],
    before: &[String],
    (after, errors): &(Vec<String>, String),
) -> usize {
    for ((name, before), after) in names.iter().zip(before).zip(after) {
        assert_eq!(before, after, "{name}\n{}", errors.chars().take(6000).collect::<String>());
    }
    after.iter().filter(|verdict| *verdict == "ok").count()
}

/// The classes of each module, or of each jar in JDK 8. The base comes first.
fn jdk_classes(jdk: &Jdk, scratch: &Path) -> impl Iterator<Item = Classes> + use<> {
    let mut parts: Vec<PathBuf> = if jdk.version == 8 {
        pprof_testkit::files_under(&jdk.home, "jar")
    } else {
        let image = jdk.home.join("lib/modules");
        run(jdk.command("jimage").args(["extract", "--dir"]).arg(scratch).arg(image)).assert_success();
        fs::read_dir(scratch).unwrap().map(|module| module.unwrap().path()).collect()
    };
    parts.sort_by_key(|part| !(part.ends_with("java.base") || part.ends_with("rt.jar")));
    parts.into_iter().map(|part| if part.is_dir() { classes_under(&part) } else { jar::classes(&part) })
}

/// The JVM has to start on a probed `java.lang`, `Object` included, before it can verify the rest.
fn assert_runs_probed(judge: &Judge, jdk: &Jdk, base: &Classes, scratch: &Path) {
    let hooks = "java/lang/Hooks";
    let source = "package java.lang; public class Hooks { public static void count(int id) {} \
        public static long enter(int id) { return id; } public static void exit(long saved) {} \
        public static void caught(long saved, int id) {} public static void calling(int id) {} }";
    let file = scratch.join("Hooks.java");
    fs::write(&file, source).unwrap();
    let compiled = Jdk::usual().compile(&[file], &["-source", "8", "-target", "8"]);

    let core = base.iter().filter(|(name, _)| name.starts_with("java/")).cloned().collect();
    let mut tally = Tally::default();
    let mut probed = tally.probe(&core, hooks, framed);
    assert_eq!(tally.skipped, [""; 0]);
    probed.extend(classes_under(&compiled));
    let patch = write_jar(scratch.join("patch.jar"), &probed);
    let flag = if jdk.version == 8 { "-Xbootclasspath/p:" } else { "--patch-module=java.base=" };
    let names = [names(&core), vec![hooks]].concat();
    let (verdicts, errors) = judge.link(jdk, &[format!("{flag}{}", patch.display()).into()], &names, &[]);
    assert!(names.len() > 1500 && verdicts.iter().all(|it| it == "ok"), "JDK {}: {errors}", jdk.version);
}

fn assert_intrinsics_are_noticed(base: &Classes) {
    let (_, math) = base.iter().find(|(name, _)| name == "java/lang/Math").unwrap();
    let mut marked = Vec::new();
    rewrite(math, |method| {
        marked.extend(method.is_intrinsic_candidate.then(|| method.name.to_vec()));
        Plan::Keep
    });
    assert!(marked.contains(&b"sqrt".to_vec()) && !marked.contains(&b"random".to_vec()));
}

fn check_jdk(jdk: &Jdk) {
    let Some(judge) = Judge::new() else { return };
    let scratch = tempfile::tempdir().unwrap();
    let mut total = 0;
    for classes in jdk_classes(jdk, scratch.path()) {
        if total == 0 {
            assert_runs_probed(&judge, jdk, &classes, scratch.path());
            if jdk.version > 8 {
                assert_intrinsics_are_noticed(&classes);
            }
        }
        classes.iter().for_each(|(name, bytes)| assert_identity(name, bytes));
        total += classes.len();
    }
    println!("JDK {}: {total} classes", jdk.version);
    assert!(total > 15_000);
}

#[test]
fn the_newest_jdk_comes_back_the_same_and_runs_when_probed() {
    check_jdk(Jdk::all().last().unwrap());
}

#[test]
#[ignore = "unpacks every JDK"]
fn each_jdk_comes_back_the_same_and_runs_when_probed() {
    Jdk::all().iter().for_each(check_jdk);
}

#[test]
fn the_judge_notices_a_class_that_does_not_verify() {
    let Some(judge) = Judge::new() else { return };
    let mut bytes = judge.shape("Length7980");
    let iload_ireturn = bytes.windows(3).position(|window| window == [0, 0x1A, 0xAC]).unwrap();
    bytes[iload_ireturn + 1] = 0;
    let scratch = tempfile::tempdir().unwrap();
    let jar = write_jar(scratch.path().join("broken.jar"), &vec![("shape/Length7980".into(), bytes)]);
    assert_eq!(judge.link(Jdk::usual(), &[], &["shape/Length7980"], &[jar]).0, ["VerifyError"]);
}

#[test]
fn libraries_come_back_the_same_and_verify_when_probed() {
    let libraries = [
        "xerces:xercesImpl:2.12.2",
        "org.jdom:jdom:1.1.3",
        "com.h2database:h2:2.1.212",
        "org.mozilla:rhino:1.7.14",
        "com.fasterxml.jackson.core:jackson-databind:2.14.0",
        // Version 45, with jsr and ret.
        "junit:junit:3.8.1",
    ];
    let (Some(judge), Some(jars)) = (Judge::new(), maven_jars(&libraries)) else { return };
    let by_name: BTreeMap<_, _> = jars.iter().flat_map(|path| jar::classes(path)).collect();
    let classes: Classes = by_name.into_iter().collect();
    classes.iter().for_each(|(name, bytes)| assert_identity(name, bytes));

    let scratch = tempfile::tempdir().unwrap();
    let original = [write_jar(scratch.path().join("original.jar"), &classes)];
    let names = names(&classes);
    let (before, _) = judge.link(Jdk::usual(), &[], &names, &original);
    // ASM's comparison knows only the first two.
    for (plan, is_compared) in [(framed as fn(_) -> _, true), (counted, true), (lined, false), (seam, false)]
    {
        let mut tally = Tally::default();
        let probed = [write_jar(scratch.path().join("probed.jar"), &tally.probe(&classes, HOOKS, plan))];
        assert_eq!(tally.skipped, [""; 0]);
        assert!(
            assert_same_verdicts(&names, &before, &judge.link(Jdk::usual(), &[], &names, &probed)) > 3000
        );
        assert!(!is_compared || judge.compare(&original[0], &probed[0]) > 30_000);
        assert!(tally.outcomes["Probed"] * 1000 > tally.methods as usize * 999, "{:?}", tally.outcomes);
    }
}
