//! Samples of fixtures/Subject.java, recorded on each JDK by fixtures/record.

use pprof_walker::recording::Recording;
use pprof_walker::{Failure, Memory, Snapshot, Unsupported};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::io::Read;
use std::sync::LazyLock;

const NAMES: [&str; 10] = [
    "jdk8",
    "jdk11",
    "jdk17",
    "jdk21",
    "jdk25",
    "jdk27",
    "jdk17-aarch64",
    "jdk21-virtual",
    "jdk25-virtual",
    "jdk27-virtual",
];

static RECORDINGS: LazyLock<[Recording; 10]> = LazyLock::new(|| {
    NAMES.map(|name| {
        let file = std::fs::File::open(format!("{}/tests/fixtures/{name}.gz", env!("CARGO_MANIFEST_DIR")));
        let mut bytes = Vec::new();
        flate2::read::GzDecoder::new(file.unwrap()).read_to_end(&mut bytes).unwrap();
        Recording::from_bytes(&bytes).unwrap()
    })
});

fn stacks(recording: &Recording) -> Vec<Result<Vec<String>, Failure>> {
    let mut walker = recording.walker().unwrap();
    recording.samples.iter().map(|sample| recording.replay(&mut walker, &sample.snapshot())).collect()
}

/// The virtual thread yields now and then.
fn is_carriers(stack: &[String]) -> bool {
    stack[0].contains("ForkJoinWorkerThread.run") && !stack.iter().any(|frame| frame.starts_with("Subject"))
}

/// What each line of `work` calls, and what that may call in turn.
const CALLS: [(&str, &str, &[&str]); 5] = [
    ("Subject.work:26", "Subject.compiled:15", &["Subject.inlined:14"]),
    ("Subject.work:27", "Subject.dispatch:16", &["Subject$A.area:6", "Subject$B.area:7", "Subject$C.area:8"]),
    ("Subject.work:28", "Subject.stub:17", &["java.lang.System.arraycopy:0"]),
    ("Subject.work:29", "Subject.interpreted:18", &["Subject.tiny:19"]),
    ("Subject.work:30", "Subject.vm:20", &["java.lang.Throwable.<init>:", "java.lang.Object.hashCode:0"]),
];

#[test]
fn every_stack_is_one_that_the_program_can_have() {
    for (name, recording) in NAMES.iter().zip(&*RECORDINGS) {
        let mut seen = Vec::new();
        for stack in stacks(recording) {
            let stack = stack.unwrap_or_else(|failure| panic!("{name}: {failure}"));
            if is_carriers(&stack) {
                continue;
            }
            let (bottom, rest) =
                stack.split_at(stack.iter().position(|frame| frame == "Subject.loop:40").unwrap());
            if name.ends_with("virtual") {
                assert!(bottom[0].starts_with("jdk.internal.vm.Continuation.enter:"), "{name}: {stack:?}");
                assert_eq!(bottom.last().unwrap(), "Subject.lambda$main$0:58", "{name}");
            } else {
                assert_eq!(bottom, ["Subject.main:52", "Subject$Initialised.<clinit>:36"], "{name}");
            }
            assert_eq!(rest[1..6], ["Subject.work:23"; 5], "{name}");
            if let [call, callee, deeper @ ..] = &rest[6..]
                && call != "Subject.work:24"
            {
                let (_, expected, inner) = CALLS.iter().find(|(line, ..)| line == call).expect(call);
                assert_eq!(callee, expected, "{name}");
                assert!(
                    deeper.first().is_none_or(|frame| inner.iter().any(|start| frame.starts_with(start))),
                    "{name}: {stack:?}"
                );
            }
            seen.extend(stack);
        }
        for frame in CALLS.map(|(_, callee, _)| callee).into_iter().chain(["Subject.inlined:14"]) {
            assert!(seen.iter().any(|seen| seen == frame), "{name}: no sample in {frame}");
        }
    }
}

#[test]
fn a_virtual_thread_without_its_frames_on_the_heap_is_not_passed_off_as_whole() {
    for recording in &RECORDINGS[7..] {
        let mut walker = recording.walker().unwrap();
        let samples = recording.samples.iter().zip(stacks(recording));
        for (sample, _) in samples.filter(|(_, whole)| !is_carriers(whole.as_ref().unwrap())) {
            let snapshot = Snapshot { chunks: &[], ..sample.snapshot() };
            assert_eq!(recording.replay(&mut walker, &snapshot), Err(Failure::HeapFrames));
        }
    }
}

#[test]
fn a_copy_that_is_cut_short_gives_the_whole_stack_or_a_failure() {
    for recording in &*RECORDINGS {
        let mut walker = recording.walker().unwrap();
        for (sample, whole) in recording.samples.iter().zip(stacks(recording)) {
            for length in (0..sample.stack.len()).step_by(72) {
                let cut = recording
                    .replay(&mut walker, &Snapshot { stack: &sample.stack[..length], ..sample.snapshot() });
                assert!(cut.is_err() || cut == whole, "{cut:?} for {whole:?}");
            }
        }
    }
}

/// A recording in which one text has become another.
struct Renamed<'a>(&'a Recording, &'a [u8], &'a [u8]);

impl Memory for Renamed<'_> {
    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        let read = self.0.read(address, into);
        if let Some(at) = into.windows(self.1.len()).position(|text| text == self.1) {
            into[at..][..self.2.len()].copy_from_slice(self.2);
        }
        read
    }
}

#[test]
fn an_address_that_another_method_has_taken_gets_the_new_name() {
    // On JDK 8 no class is taken to last.
    let recording = &RECORDINGS[0];
    let mut walker = recording.walker().unwrap();
    let mut outermost = |memory: &dyn Memory, number| {
        let (mut frames, epoch) =
            (Vec::new(), pprof_walker::Epoch { methods: number, classes: number, is_outdated: false });
        walker.walk(memory, &Snapshot { epoch, ..recording.samples[0].snapshot() }, &mut frames).unwrap();
        walker.method(frames.last().unwrap().method).name.clone()
    };
    assert_eq!(outermost(recording, 0), "main");
    assert_eq!(outermost(&Renamed(recording, b"main", b"next"), 1), "next");
}

#[test]
fn a_jvm_that_does_not_describe_a_field_is_refused() {
    let recording = &RECORDINGS[2];
    let memory = Renamed(recording, b"_orig_pc_offset", b"_gone");
    let refusal = pprof_walker::Walker::new(&memory, &|name| recording.exports.get(name).copied()).err();
    assert_eq!(refusal, Some(Unsupported::Missing("nmethod::_orig_pc_offset".into())));
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damage_causes_no_panic_and_no_frames_without_a_bottom(
        which in 0..NAMES.len(),
        edits in prop::collection::vec(any::<u8>(), 0..8000),
    ) {
        let mut recording = RECORDINGS[which].clone();
        let mut walker = recording.walker().unwrap();
        recording.damage(&edits);
        let _ = recording.walker();
        let mut frames = Vec::new();
        for sample in &recording.samples {
            let outcome = walker.walk(&recording, &sample.snapshot(), &mut frames);
            prop_assert!(matches!(outcome, Ok(()) | Err(Failure::TooDeep)) || frames.is_empty());
        }
    }
}
