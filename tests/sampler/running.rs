//! Threads that run. The programs measure their own CPU time, so a crowded machine changes nothing.

use crate::{Run, Stretch};
use pprof_testkit::Jdk;

#[test]
fn running_time_is_cpu_time_and_is_split_by_line_through_inlined_methods() {
    let run = Run::of(Jdk::usual(), &[], "interval=250us", &["Busy", "split", "1000"]);
    run.assert_walked(0.995);
    // The JVM's start comes before the first sample.
    let (running, cpu) = (run.running_ns(|it| it.thread == "main"), run.printed("main"));
    assert!((1000e6..cpu + 10e6).contains(&running), "{running} of {cpu}");
    let share = run.under("app.Busy.split:21") / run.under("app.Busy.split");
    assert!((0.65..0.85).contains(&share), "{share}");
    assert!(run.under("app.Busy.divide:15") > run.under("app.Busy.spin") / 2.0);
}

#[test]
fn time_in_the_kernel_goes_to_the_call_that_caused_it() {
    let run = Run::of(Jdk::usual(), &[], "", &["Busy", "kernel", "1500"]);
    let share = run.under("java.io.FileInputStream.readBytes") / run.printed("reading");
    assert!((0.7..1.3).contains(&share), "{share}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn time_in_page_faults_goes_to_the_code_that_touched_the_pages() {
    let run = Run::of(Jdk::usual(), &[], "interval=1ms", &["Busy", "faults", "1500"]);
    let share = run.under("app.Faults.touch") / run.printed("touching");
    assert!((0.75..1.25).contains(&share), "{share}");
}

#[test]
fn threads_that_end_between_two_samples_are_not_lost() {
    let run = Run::of(Jdk::usual(), &[], "", &["Busy", "brief", "800"]);
    let ns = run.running_ns(|it| it.thread == "brief");
    assert!((0.75 * run.printed("inside")..1.2 * run.printed("brief")).contains(&ns), "{ns} {}", run.output);
}

#[test]
fn time_and_the_thread_filter_go_by_a_threads_name_at_the_time() {
    for jdk in Jdk::all() {
        let run = Run::of(jdk, &[], "interval=250us", &["Renames"]);
        for name in ["long job", "short job"] {
            let share = run.running_ns(|it| it.thread == name) / run.printed(name);
            assert!((0.7..1.3).contains(&share), "JDK {} {name}: {share}", jdk.version);
        }
        assert_eq!(run.output.stdout.lines().count(), 2, "{}", run.output);
    }
    let run = Run::of(Jdk::usual(), &[], "interval=250us,threads=long*", &["Renames"]);
    let share = run.under("app.Renames.job") / run.printed("long job");
    assert!((0.85..1.15).contains(&share), "{share}");
    let calls = |name| run.profile.methods.iter().find(|it| it.name == name).map_or(0, |it| it.calls);
    assert_eq!([calls("wanted"), calls("unwanted")], [7, 0]);
    let tracks = &run.profile.timeline.as_ref().unwrap().tracks;
    assert_eq!(tracks.iter().map(|it| &it.name).collect::<Vec<_>>(), ["long job"]);
}

#[test]
#[ignore = "slow: fills the call tree"]
fn a_full_call_tree_keeps_total_times() {
    let run = Run::of(Jdk::usual(), &[], "mode=sample,interval=1ms", &["Compiler"]);
    assert!(pprof_testkit::has_note(&run.profile, "too many call paths"), "{:?}", run.profile.notes);
    for name in ["left", "emit"] {
        let total = run.profile.methods.iter().find(|it| it.name == name).unwrap().total_ns;
        assert!((0.9..1.1).contains(&(total as f64 / run.printed(name))), "{name}: {total}");
    }
}

#[test]
fn a_virtual_thread_has_its_whole_stack_after_it_yields() {
    let Some(oldest) = Jdk::at_least(21) else { return };
    for jdk in Jdk::all().iter().filter(|jdk| jdk.version >= oldest.version.min(21)) {
        let run = Run::of(jdk, &[], "", &["Busy", "virtual", "500"]);
        run.assert_walked(0.95);
        let spinning: Vec<_> = run.stretches().into_iter().filter(|it| it.has("app.Busy.spin")).collect();
        assert!(!spinning.is_empty());
        for stretch in spinning {
            assert!(stretch.frames[0].starts_with("java.lang.VirtualThread.run"), "{}", stretch.frames[0]);
            assert_eq!(
                stretch.frames.iter().filter(|frame| frame.starts_with("app.Busy.descend")).count(),
                301
            );
        }
    }
}

#[test]
fn outdated_code_whose_calls_stay_unmended_has_its_stack() {
    let flags = ["-Xbatch", "-XX:-TieredCompilation", "-XX:-Inline"];
    for jdk in Jdk::all() {
        let run = Run::of(jdk, &flags, "interval=250us", &["Outdated"]);
        run.assert_walked(0.95);
        let at_the_call = |it: &Stretch| it.frames == ["app.Outdated.main:28", "app.Outdated.caller:21"];
        let share = run.running_ns(at_the_call) / run.under("app.Outdated.main:28");
        assert!(share > 0.3, "{jdk:?}: {share}");
    }
}

#[test]
fn a_class_does_not_get_the_name_of_the_one_whose_addresses_it_took() {
    let run = Run::of(Jdk::usual(), &["-XX:+UseSerialGC"], "mode=sample", &["Reloads"]);
    let ns = |caller, class| {
        let frames = [format!("app.Reloads.{caller}"), format!("app.Reloads${class}")];
        run.running_ns(|it| frames.iter().all(|frame| it.has(frame)))
    };
    let (right, wrong) = (ns("even", "Even").min(ns("odd", "Odd")), ns("even", "Odd") + ns("odd", "Even"));
    assert!(right > 0.0 && wrong == 0.0, "{right} {wrong}");
}

#[test]
fn an_interval_that_no_signal_can_keep_is_reported_as_achieved() {
    let run = Run::of(Jdk::usual(), &[], "interval=10us", &["Busy", "split", "300"]);
    let (profile, spin) = (&run.profile, run.profile.methods.iter().find(|it| it.name == "spin").unwrap());
    let ratio = spin.total_ns as f64 / spin.total_samples as f64 / profile.run.interval_ns as f64;
    assert!(profile.run.interval_ns >= 99_000 && (0.5..2.0).contains(&ratio), "{ratio} {:?}", profile.run);
}
