//! The judge of line counts: the JVM's single-step events, on the program without probes.

use crate::stored::{Method, Profile};
use crate::{has_note, native_library, repository};
use pprof_profile::SiteKind;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// What one method did.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Work {
    pub bytecodes: u64,
    /// The lines that ran. `None` for one that was entered at several places, as a line with copies is.
    pub lines: BTreeMap<u32, Option<u64>>,
    /// Calls, allocations and throws, by line.
    pub sites: BTreeMap<(u32, SiteKind), u64>,
}

/// The JVM flags that have the judge write to `file`. `None` if the test is skipped.
pub fn step_flags(file: &Path) -> Option<[String; 2]> {
    let judge = native_library(&repository("tests/lines/steps.c"))?;
    Some(["-Xint".into(), format!("-agentpath:{}={}", judge.display(), file.display())])
}

/// By names like `bench.Main.main([Ljava/lang/String;)V`. A class that was loaded twice counts once for each.
pub fn read_steps(file: &Path) -> BTreeMap<String, Work> {
    let mut methods = BTreeMap::<String, Work>::new();
    let bytes = fs::read(file).unwrap();
    let texts: Vec<_> = bytes.split(|&byte| byte == 0).map(simd_cesu8::mutf8::decode_lossy).collect();
    for [name, rows] in texts.as_chunks().0 {
        let (class, member) = name.split_once("; ").unwrap();
        let work = methods.entry(format!("{}.{member}", class[1..].replace('/', "."))).or_default();
        let mut lines = BTreeMap::<u32, Option<u64>>::new();
        for row in rows.lines() {
            let numbers: Vec<u64> = row.split(' ').map(|number| number.parse().unwrap()).collect();
            let (count, line) = (numbers[0], numbers[1] as u32);
            work.bytecodes += count;
            let most = lines.entry(line).or_insert(Some(0));
            *most = most.filter(|_| numbers[3] < 2).map(|most| most.max(count));
            let kind = match numbers[2] {
                182..=186 => SiteKind::Call,
                187..=189 | 197 => SiteKind::New,
                191 => SiteKind::Throw,
                _ => continue,
            };
            *work.sites.entry((line, kind)).or_default() += count;
        }
        lines.remove(&0);
        for (line, count) in lines {
            let sum = work.lines.entry(line).or_insert(Some(0));
            *sum = sum.zip(count).map(|(sum, count)| sum + count);
        }
    }
    methods
}

/// Each way in which a profile of `lines` mode differs from the judge's file.
pub fn differences_from_steps(profile: &Profile, file: &Path) -> Vec<String> {
    let judged = read_steps(file);
    assert!(!judged.is_empty(), "the judge saw nothing");
    let name = |method: &Method| format!("{}.{}{}", method.class, method.name, method.descriptor);
    let ran = profile.methods.iter().filter(|method| method.bytecodes.is_some_and(|count| count > 0));
    let counted: BTreeMap<_, _> =
        ran.map(|method| (name(method), work_of(method, judged.get(&name(method))))).collect();
    let mut names: BTreeSet<_> = judged.keys().chain(counted.keys()).collect();
    for skipped in &profile.skipped {
        names.retain(|name| !name.starts_with(&format!("{}.{}", skipped.class, skipped.name)));
    }
    // A method without room for counters must say so.
    let says_why =
        |it: &&Method| has_note(profile, &format!("The lines of {}.{} are not counted", it.class, it.name));
    for method in profile.methods.iter().filter(|it| it.bytecodes.is_none()).filter(says_why) {
        names.remove(&name(method));
    }
    let differing = names.into_iter().filter(|name| judged.get(*name) != counted.get(*name));
    let differing = differing
        .map(|name| format!("{name}:\n  judged {:?}\n counted {:?}", judged.get(name), counted.get(name)));
    let marked = profile.methods.iter().filter(|method| method.counts_at_least);
    differing.chain(marked.map(|method| format!("{} is marked as not proved", name(method)))).collect()
}

fn work_of(method: &Method, judged: Option<&Work>) -> Work {
    let mut work = Work { bytecodes: method.bytecodes.unwrap_or(0), ..Work::default() };
    work.lines.extend(
        method.lines.iter().filter_map(|line| Some((line.line, Some(line.count.filter(|&it| it > 0)?)))),
    );
    work.lines.extend(judged.iter().flat_map(|it| &it.lines).filter(|it| it.1.is_none()));
    for site in method.sites.iter().filter(|site| site.kind != SiteKind::Catch && site.count > 0) {
        *work.sites.entry((site.line, site.kind)).or_default() += site.count;
    }
    work
}
