use pprof_options::control::{Invocation, Request};
use pprof_options::{Alloc, Mode, Options, escape, expand_file, parse_duration};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::path::Path;
use std::time::Duration;

fn excludes(options: &str) -> Vec<String> {
    Options::parse(options).unwrap().filter.excludes().iter().map(ToString::to_string).collect()
}

#[test]
fn every_option_reaches_its_field() {
    let plain = Options::parse("").unwrap();
    assert_eq!((plain.mode, plain.interval, plain.slots), (Mode::Time, Duration::from_millis(1), 1_000_000));
    assert!(plain.excluded_to_package && plain.adjust_inlining);
    assert!(
        !(plain.all_frames || plain.manual_start || plain.probe != pprof_options::Probe::Fast || plain.quiet)
    );

    let full = Options::parse(
        "mode=exact, file=a-%p.json,file=b%2Cc.txt,interval=0.01s,every=30s,excluded=caller,frames=all,budget=10%,\
         duration=2m,root=a.B.c,threads=w-*;main,knockout=a.B::d,returns=7,slots=2k,start=manual,\
         probe=portable,inlining=keep,quiet,",
    )
    .unwrap();
    assert_eq!((full.mode, full.budget, full.slots), (Mode::Exact, Some(0.1), 2000));
    assert_eq!(full.files, ["a-%p.json", "b,c.txt"]);
    assert_eq!(
        [Some(full.interval), full.every, full.duration],
        [10, 30_000, 120_000].map(|ms| Some(Duration::from_millis(ms)))
    );
    assert_eq!(full.threads, ["w-*", "main"]);
    assert!(full.roots[0].matches("a.B", "c") && full.knockouts[0].matches("a.B", "d"));
    assert_eq!(full.returns.as_deref(), Some("7"));
    assert!(!full.excluded_to_package && !full.adjust_inlining);
    assert!(
        full.all_frames && full.manual_start && full.probe == pprof_options::Probe::Portable && full.quiet
    );
    assert_eq!(Options::parse("delay=100us").unwrap().delay, Duration::from_micros(100));
}

#[test]
fn allocations_are_sampled_in_every_mode_with_times() {
    let read = |text| Options::parse(text).map(|it| (it.alloc, it.live)).map_err(|it| it.to_string());
    assert_eq!(["", "sample", "exact"].map(read), [(); 3].map(|_| Ok((Alloc::Auto, false))));
    assert_eq!(["count", "alloc=off", "count,alloc=off"].map(read), [(); 3].map(|_| Ok((Alloc::Off, false))));
    for text in
        ["alloc=512k,live", "scope=tests,live,alloc=0.5MB", "alloc=524288,live=on", "alloc=512 KiB,live"]
    {
        assert_eq!(read(text), Ok((Alloc::Every(512 << 10), true)), "{text}");
    }
    for text in ["alloc=0", "alloc=2g", "alloc=1s", "alloc=on"] {
        assert!(read(text).unwrap_err().contains("from 1k to 1g"), "{text}");
    }
    for text in ["count,live", "count,alloc=1m", "alloc=off,live"] {
        assert!(read(text).unwrap_err().contains("drop"), "{text}");
    }
}

#[test]
fn an_attach_samples_unless_an_option_needs_probes() {
    for (text, mode) in [
        ("exclude=a,file=a.html,scope=endpoints,root=a.B.c", Mode::Sample),
        ("include=a", Mode::Time),
        ("budget=5%", Mode::Time),
        ("file=a.counts", Mode::Time),
        ("file=a.lcov", Mode::Lines),
        ("sample,include=a", Mode::Sample),
    ] {
        assert_eq!(Options::parse_attach(text).unwrap().mode, mode, "{text}");
    }
}

#[test]
fn only_an_output_that_needs_a_mode_chooses_it() {
    for (text, mode) in [
        ("file=a.txt,file=b.HTML", Mode::Time),
        ("file=a.html,mode=graph", Mode::Graph),
        ("file=a.html,file=a.lcov", Mode::Lines),
        ("exclude=a.b,count,budget=5%", Mode::Count),
    ] {
        assert_eq!(Options::parse(text).unwrap().mode, mode, "{text}");
    }
}

#[test]
fn a_list_can_be_written_four_ways() {
    for text in ["exclude=a.b,c.d", "exclude=a.b:c.d", "exclude=a.b;c.d;", "exclude=a.b,quiet,exclude=c.d"] {
        assert_eq!(excludes(text), ["a.b", "c.d"], "{text}");
    }
}

#[test]
fn errors_name_the_option_and_the_fix() {
    for (text, expected) in [
        ("exlude=a", "unknown option 'exlude'; did you mean 'exclude'?"),
        ("--mode=count", "did you mean 'mode'?"),
        ("output=a.txt", "did you mean 'file'?"),
        ("cuont", "did you mean 'count'?"),
        ("zzz=1", "unknown option 'zzz'. The options are: include, "),
        ("mode=grpah", "mode=grpah: unknown value 'grpah'; did you mean 'graph'?"),
        ("count,mode=time", "mode=count and mode=time are both given"),
        ("exclude=a,file", "file needs a value"),
        ("include=", "include needs a value"),
        ("include=:", "include=:: the list is empty"),
        ("file=a,b.txt", "%2C"),
        ("interval=10", "interval=10: '10' needs a unit, as in 10ms"),
        ("interval=-1ms", "is not a time"),
        ("interval=0", "the least is 1us"),
        ("delay=5weeks", "unknown unit 'weeks'. The units are: s, ms"),
        ("delay=99999999999999999999999h", "more than ten years"),
        ("budget=10", "such as 10%"),
        ("slots=5", "from 100 to"),
        ("count,frames=all", "frames=all needs samples"),
        ("count,file=a.pftrace", "a .pftrace needs samples"),
        ("returns=1", "knockout="),
        ("start=manual,delay=1s", "drop one"),
        ("root=a.B.c(String, int)", "write 'a.B.c'"),
        (r"exclude=a\.b", r"contains '\\'"),
        ("exclude=a..b", "is not a package, class or method"),
        ("exclude=@/no/such/file", "exclude=@/no/such/file: cannot read the file"),
        ("exclude=@/dev/zero", "larger than 1 MiB"),
        ("include=@/dev/null", "the list is empty"),
        ("mode=\x1b[2J", r"\u{1b}[2J"),
    ] {
        let message = Options::parse(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn a_pattern_file_reads_the_same_however_it_was_saved() {
    let text = "# Größe\n\n  a.b  \n\tc.D#run # why\nmaß";
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    let with_bom = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    let option = format!("exclude=@{}", escape(file.path().to_str().unwrap()));
    for bytes in [
        text.into(),
        text.replace('\n', "\r").into(),
        utf16(&with_bom, u16::to_le_bytes),
        utf16(&with_bom, u16::to_be_bytes),
        with_bom.clone().into_bytes(),
        [b"# Gr\xf6\xdfe\n", text.as_bytes()].concat(),
    ] {
        std::fs::write(&file, &bytes).unwrap();
        assert_eq!(excludes(&option), ["a.b", "c.D#run", "maß"], "{bytes:?}");
    }
    std::fs::write(&file, utf16(text, u16::to_le_bytes)).unwrap();
    assert!(Options::parse(&option).unwrap_err().to_string().contains("UTF-16 without a byte-order mark"));
    std::fs::write(&file, "a\r\n\r\nb c\r\n").unwrap();
    assert!(Options::parse(&option).unwrap_err().to_string().contains("line 3: the pattern 'b c'"));
}

#[test]
fn file_names_take_the_pid_and_the_time() {
    assert_eq!(
        expand_file("%p/100%%p-%t%.txt", 42, 1_709_251_199_999),
        Path::new("42/100%p-20240229-235959%.txt")
    );
    assert_eq!(expand_file("%t", 1, 4_107_542_400_000), Path::new("21000301-000000"));
}

#[test]
fn a_running_jvm_takes_verbs_and_options() {
    assert_eq!(Invocation::parse("control=/a,b"), Ok(Invocation::Control("/a,b".into())));
    let attach = |options: &'static str| (options, Request::Attach { options: options.into() });
    for (text, request) in [
        ("detach", Request::Detach),
        ("stop", Request::Stop),
        ("reset", Request::Reset),
        ("start", Request::Start { interval_ns: None }),
        ("start,interval=2us", Request::Start { interval_ns: Some(2000) }),
        ("dump", Request::Dump { files: vec![], reset: false }),
        ("dump,reset,file=a%2C.txt", Request::Dump { files: vec!["a,.txt".into()], reset: true }),
        attach(""),
        attach("count"),
        attach("start=manual,file=a.txt"),
    ] {
        assert_eq!(Invocation::parse(text), Ok(Invocation::Request(request)), "{text}");
    }
    for (text, expected) in [
        ("dump,file", "quote it twice: '\"dump,file=VALUE\"'"),
        ("mode", "jcmd cuts"),
        ("detatch", "did you mean 'detach'?"),
        ("dump,rest", "write dump[,reset][,file=FILE]"),
    ] {
        let message = Invocation::parse(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_options_or_a_printable_error(
        text in r"((mode|file|exclude|root|delay|slots|budget|dump|start|threads)?=?[a0-9.*%:;#$é\x1b/ (ms]{0,6},?){0,4}",
    ) {
        for error in [Options::parse(&text).err(), Invocation::parse(&text).err()].into_iter().flatten() {
            prop_assert!(!error.to_string().contains(char::is_control), "{error}");
        }
    }

    #[test]
    fn an_escaped_value_reads_back(value in "[%%%2Cpt,:;= \"'é\n\u{a0}]{1,8}") {
        let options = Options::parse(&format!("file={0},threads={0}", escape(&value))).unwrap();
        prop_assert_eq!(&options.files, &options.threads);
        prop_assert_eq!(options.files, [value.as_str()]);
        prop_assert_eq!(expand_file(&value.replace('%', "%%"), 1, 0), Path::new(&value));
    }

    #[test]
    fn decimal_durations_are_exact(micros in 0u64..100_000_000_000) {
        let text = format!("{}.{:06}s", micros / 1_000_000, micros % 1_000_000);
        prop_assert_eq!(parse_duration(&text), Ok(Duration::from_micros(micros)));
    }
}
