use crate::build::parsed;
use crate::build::{counts, profile, written};
use crate::method;
use pprof_profile::{Format, Mode, Unit, load_differential, readable_names};
use pprof_testkit::stored::PathTime;
use pprof_testkit::stored::tables;

pub const FROM_OTHERS: &str = "\
[main tid=7];java/lang/Thread.run_[j];app/Main.work_[i] 30
[main tid=7];java/lang/Thread.run_[0];app/Main.work_[j];app/Main.work_[j] 10
[main tid=7];java/lang/Thread.run_[j];/usr/lib/libc.so.6;vfs_read_[k] 5
<module> (app.py:3);net/http.(*conn).serve;std::vector<int>::at(unsigned long) 2
";

#[test]
fn stacks_of_other_tools_are_read() {
    let profile = parsed(FROM_OTHERS.as_bytes()).unwrap();
    let names = [
        "[main tid=7]",
        "java.lang.Thread.run",
        "app.Main.work",
        "/usr/lib/libc.so.6",
        "vfs_read",
        "<module> (app.py:3)",
        "net/http.(*conn).serve",
        "std::vector<int>::at(unsigned long)",
    ];
    assert_eq!(readable_names(&tables(&profile).methods), names);
    let work = method(&profile, "app.Main.work");
    assert_eq!((&*work.class, work.self_ns, work.total_ns), ("app.Main", 40, 40));
    assert_eq!(method(&profile, "java.lang.Thread.run").total_ns, 45);
    assert_eq!((profile.run.samples, profile.run.no_call_counts), (47, true));
}

#[test]
fn untidy_files_read_like_clean_ones() {
    let clean = parsed(b"a;b 3\na 1\n").unwrap();
    for untidy in
        ["\u{feff}a;b 3\r\n\r\na 1", "# a comment 5\n a; b\t1 \na 1.0\n\u{feff}a;b; 2\n", "a;b 3\ra 1\r"]
    {
        assert_eq!(parsed(untidy.as_bytes()).unwrap(), clean, "{untidy:?}");
    }
}

fn self_times(text: &str) -> Vec<(String, u64)> {
    let profile = parsed(text.as_bytes()).unwrap();
    readable_names(&tables(&profile).methods)
        .into_iter()
        .zip(profile.methods.iter().map(|it| it.self_ns))
        .collect()
}

#[test]
fn comments_braces_and_empty_stacks_are_read() {
    for (text, expected) in [
        ("#sampled at 100 Hz\n#interval 10\n## a; b 4\nmain 3", &[("main", 3)][..]),
        ("#<Class:Foo> 2\n#hidden;b 3", &[("#<Class:Foo>", 2), ("#hidden", 0), ("b", 3)]),
        ("{main} 20\n{main};strlen 12", &[("{main}", 20), ("strlen", 12)]),
        (" 6\nmain 9\n; 1", &[("[no stack]", 7), ("main", 9)]),
        ("a 1e+03\nb 2.000", &[("a", 1000), ("b", 2)]),
        ("worker 1 5\na 2\nb 3", &[("worker 1", 5), ("a", 2), ("b", 3)]),
        ("worker 1; 5", &[("worker 1", 5)]),
    ] {
        let times = self_times(text);
        assert_eq!(times.iter().map(|(name, time)| (&**name, *time)).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn fractions_keep_their_proportions() {
    let profile = parsed(b"a 1.5\nb 2\nc .000004").unwrap();
    assert_eq!((profile.run.unit, profile.run.samples), (Unit::Ticks, 0));
    assert_eq!(profile.methods.iter().map(|it| it.self_ns).collect::<Vec<_>>(), [1_500_000, 2_000_000, 4]);
}

#[test]
fn a_differential_file_is_two_profiles_and_never_one() {
    let text = "main;work 31 56\nmain;work 4 4\nmain;new 0 7\n 2 0\n";
    for end in ["main;work 31 5".len(), "main;work 31 56\nmain;work 4".len(), text.len()] {
        assert!(parsed(&text.as_bytes()[..end]).unwrap_err().contains("pprof-jvm diff"));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let sides =
        load_differential(file.path()).unwrap().map(|side| written(&(&side).into(), Format::Collapsed));
    assert_eq!(sides, ["[no stack] 2\nmain;work 35\n", "main;work 60\nmain;new 7\n"]);
    std::fs::write(&file, "main;work 31").unwrap();
    assert!(load_differential(file.path()).unwrap_err().to_string().contains("name both"));
}

#[test]
fn a_bad_line_is_named() {
    for (text, expected) in [
        ("a 1\n\na;b", "line 3 (\"a;b\") does not end in a weight"),
        ("a -1", "line 1 (\"a -1\") has a weight that is not a plain number"),
        ("a 1,5", "not a plain number"),
        ("a 1e400", "not a plain number"),
        ("12\n13\n", "not a profile"),
        ("a 18446744073709551615\na 1", "more than 63 bits"),
        ("Dear reader,", "not a profile"),
    ] {
        let cause = parsed(text.as_bytes()).unwrap_err();
        assert!(cause.contains(expected), "{cause}");
    }
}

#[test]
fn threads_are_joined_and_waiting_is_left_out() {
    let mut profile =
        profile(Mode::Time, &[], &[("a.A.f a.B.g(IJ)V", 2), ("a.A.f [x.y]", 1), ("a.A.f a.C.h;\n", 4)]);
    profile.threads.push(Default::default());
    profile.paths.push(PathTime { thread: 1, ..profile.paths[0] });
    profile.paths.push(PathTime { waiting_ns: 9, ..PathTime::default() });
    pprof_testkit::stored::derive_times(&mut profile);
    let text = written(&profile, Format::Collapsed);
    assert_eq!(
        text,
        "a.A.f();a.B.g(int, long) 4000000\na.A.f();[x.y] 1000000\na.A.f();a.C.h:\\n() 4000000\n"
    );
    assert_eq!(written(&parsed(text.as_bytes()).unwrap(), Format::Collapsed), text);
}

#[test]
fn measured_times_are_shared_among_the_sampled_stacks() {
    let mut profile = profile(Mode::Exact, &[("a.A.unseen", 1)], &[("a.A.f a.A.h", 1), ("a.A.g a.A.h", 3)]);
    crate::build::method(&mut profile, "a.A.h").self_ns = 1000;
    crate::build::method(&mut profile, "a.A.unseen").self_ns = 7;
    assert_eq!(
        written(&profile, Format::Collapsed),
        "a.A.unseen() 7\na.A.f();a.A.h() 250\na.A.g();a.A.h() 750\n"
    );
}

#[test]
fn a_profile_without_times_gives_its_calls() {
    assert_eq!(written(&counts(&[("a.A.f", 3), ("a.A.g", 0)]), Format::Collapsed), "a.A.f() 3\n");
}

#[test]
fn our_own_stacks_read_back_in_their_unit() {
    let mut timed = profile(Mode::Time, &[], &[("a.A.f a.A.g", 3_000), ("[JIT]", 40)]);
    let jit = timed.methods.last_mut().unwrap();
    (jit.kind, jit.class) = (pprof_profile::Kind::Jvm, "JIT compiler".into());
    let again = parsed(written(&timed, Format::Collapsed).as_bytes()).unwrap();
    assert_eq!(
        (again.run.unit, again.run.samples, method(&again, "a.A.g()").self_ns),
        (Unit::Nanoseconds, 0, 3_000_000_000)
    );

    let again =
        parsed(written(&counts(&[("a.A.f", 3), ("a.A.g", 9)]), Format::Collapsed).as_bytes()).unwrap();
    assert!(written(&again, Format::Text).contains("12 calls of 2 methods") && again.run.samples == 0);

    // async-profiler's `--total` may be nanoseconds or bytes.
    let foreign = parsed(b"a/A.f;a/A.g 3000000000\na/A.f 10000000").unwrap();
    assert_eq!((foreign.run.unit, foreign.run.samples), (Unit::Ticks, 0));
}

#[test]
fn ids_that_differ_from_run_to_run_are_no_change() {
    let run = |id: u32| {
        let text = format!(
            "[main tid={id}];a/A.f 400\n[pool-{id}-thread-1 tid={id}1];a/A$$Lambda$lambda$f$2${id}.0x0{id}.run;a/A.g 600\n"
        );
        parsed(text.as_bytes()).unwrap()
    };
    assert_eq!(crate::build::compared(("old", &run(410)), ("new", &run(577))).changes(), []);
}
