//! Which files a recording writes and deletes.

use crate::{Place, java};
use pprof_testkit::{Jdk, assert_fails, assert_misused, eventually, has_note, load_profile, run, tool};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::UNIX_EPOCH;

#[test]
fn keep_deletes_only_what_this_recording_wrote() {
    let place = Place::new();
    // As of an earlier JVM, whose clock was ahead: every name of the next ten minutes is taken.
    let now = UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let others = Vec::from_iter(
        (0..600).map(|second| pprof_options::expand_file("p/%t.json", 0, now + second * 1000)),
    );
    others.iter().for_each(|it| fs::write(place.0.path().join(it), "theirs").unwrap());
    let before = place.names();
    let start = || place.start(java(Jdk::usual(), "count,loop=1h,keep=2,file=p/%t.json").arg("app.Keeps"));
    let (one, other) = (start(), start());
    place.cut(&one);
    let replaced = place.path("p").join(place.names().difference(&before).next().unwrap());
    fs::remove_file(&replaced).unwrap();
    fs::write(&replaced, "theirs").unwrap();
    [&one, &other, &one, &other, &one].into_iter().for_each(|it| place.cut(it));
    let pids = [one.pid(), other.pid()];
    [one, other].into_iter().for_each(|it| _ = it.finish().assert_success());

    let paths = place.names().into_iter().map(|it| place.path("p").join(it));
    let (theirs, ours): (Vec<_>, Vec<_>) = paths.partition(|it| fs::read(it).unwrap() == b"theirs");
    let number =
        |run: &pprof_profile::Run| (pids.iter().position(|&it| it == run.pid), run.periods.unwrap().first);
    let mut kept = Vec::from_iter(ours.iter().map(|it| number(&load_profile(it).run)));
    kept.sort();
    assert_eq!((theirs.len(), kept), (601, vec![(Some(0), 4), (Some(0), 5), (Some(1), 2), (Some(1), 3)]));
}

#[test]
fn a_period_that_cannot_be_written_is_lost_whole_and_the_next_says_so() {
    let (Some(prlimit), place) = (tool("prlimit"), Place::new()) else { return };
    let mut program = place.start(java(Jdk::usual(), "loop=30ms,file=p/%t.json").arg("app.Keeps"));
    let pid = format!("--pid={}", program.pid());
    let limit =
        |size| _ = run(Command::new(&prlimit).args([&pid, &format!("--fsize={size}:")])).assert_success();
    place.await_files(1);
    limit("300");
    program.wait_for("Periods are lost");
    limit("unlimited");
    place.await_files(1);
    program.send_line("");
    let output = program.finish();
    assert!(
        output.assert_success().stdout.contains("kept 10") && output.stderr.lines().count() == 1,
        "{output}"
    );

    let periods = place.periods();
    assert_eq!(periods.len(), place.names().len());
    let mut lost = 0;
    for pair in periods.windows(2) {
        let missing = pair[1].run.periods.unwrap().first - pair[0].run.periods.unwrap().first - 1;
        assert_eq!(
            has_note(&pair[1], &format!("Lost: {missing} period")),
            missing > 0,
            "{:?}",
            pair[1].notes
        );
        lost += missing;
    }
    assert!(lost > 0 && has_note(&place.merged("p"), &format!("the last: {lost} period")));
}

#[test]
fn every_format_has_a_file_for_each_period() {
    let place = Place::new();
    let formats = "txt json json.gz csv html collapsed pb.gz pftrace counts lcov callgrind jfr";
    let files = String::from_iter(formats.split(' ').map(|it| format!(",file=p/%t.{it}")));
    let program = place.start(java(Jdk::usual(), &format!("loop=1h{files}")).arg("app.Keeps"));
    (0..2).for_each(|_| place.cut(&program));
    // One thread has written all, and keeps none of the program's streams open.
    let tasks = fs::read_dir(format!("/proc/{}/task", program.pid())).unwrap().map(|it| it.unwrap().path());
    let writers = tasks.filter(|it| fs::read(it.join("comm")).is_ok_and(|it| it == b"pprof writer\n"));
    let open = writers.flat_map(|it| fs::read_dir(it.join("fd")).unwrap());
    assert_eq!(
        Vec::from_iter(open.map(|it| fs::read_link(it.unwrap().path()).unwrap())),
        [Path::new("/dev/null"); 3]
    );
    assert_eq!(program.finish().assert_success().stderr, "");
    for format in formats.split(' ') {
        assert_eq!(
            place.names().iter().filter(|it| it.split_once('.').unwrap().1 == format).count(),
            3,
            "{format}"
        );
    }
    // Each is there as .json and as .json.gz.
    assert_eq!(place.merged("p").run.periods.unwrap().count, 3);
}

#[test]
fn options_that_do_not_fit_are_refused() {
    let place = Place::new();
    for (words, refusal) in [
        ("run --keep 3 true", "add loop=1m"),
        ("run --loop 1m --keep 0 true", "from 1 up"),
        ("run --loop 1 true", "needs a unit"),
        ("run --loop 1m --every 5s true", "drop one of them"),
        ("run --loop 1m -o p.json true", "needs %t in its name"),
        ("run --loop 1m -o %%t.json true", "needs %t in its name"),
        ("run --loop 1m -o %t/%t.json true", "not in its directory's"),
        ("run --loop 1m -o absent/%t.json true", "does not exist"),
        ("attach 1 --loop 1m -o p.json", "needs %t in its name"),
        ("attach 1 --loop 1m --knockout a.B.c", "give --loop a --duration"),
    ] {
        assert_fails(&place.run(words), refusal);
    }
    assert_misused(&place.run("run --loop 1m --auto true"), "cannot be used with");
}

#[test]
fn on_a_disk_that_holds_just_the_kept_files_no_period_is_lost() {
    let (Some(unshare), place) = (tool("unshare"), Place::new()) else { return };
    let in_own_mounts = |script: &str| {
        let mut command = Command::new(&unshare);
        command.current_dir(&place.0).args(["-rm", "sh", "-c"]);
        command.args([&format!("mount -t tmpfs -o nr_blocks=3 none p && {script}"), "sh"]);
        command
    };
    if !run(&mut in_own_mounts("true")).status.success() {
        return pprof_testkit::skip("this user may mount nothing");
    }
    let java = java(Jdk::usual(), "count,loop=30ms,keep=3,file=p/%t.json");
    let mut command = in_own_mounts(r#"exec "$@""#);
    command.arg(java.get_program()).args(java.get_args()).arg("-cp").arg(crate::classes()).arg("app.Keeps");
    let program = place.start(command.env_remove("JAVA_TOOL_OPTIONS"));
    let mut seen = BTreeSet::new();
    eventually(|| {
        let names =
            fs::read_dir(format!("/proc/{}/cwd/p", program.pid())).unwrap().map(|it| it.unwrap().file_name());
        seen.extend(names.filter(|it| !it.as_encoded_bytes().starts_with(b".")));
        seen.len() > 8
    });
    assert_eq!(program.finish().assert_success().stderr, "");
}
