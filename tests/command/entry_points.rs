//! `run` under scripts that change the user or the temporary directory, or look at Java before they start it.

use crate::{Place, TICK, assert_says, classes, with_mounts};
use pprof_testkit::{Jdk, calls, files_under, run, skip, tool};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

const NOBODY: &str = "setpriv --reuid=65534 --regid=65534 --clear-groups";

/// A place where another user can run `app.Steps`, and write nothing.
fn shared_place() -> Option<Place> {
    if !rustix::process::geteuid().is_root() {
        skip("only root can become another user");
        return None;
    }
    let place = tool("setpriv").map(|_| Place::new())?;
    run(Command::new("cp").arg("-r").arg(classes()).arg(place.path("classes"))).assert_success();
    run(Command::new("chmod").args(["-R", "a+rX"]).arg(place.path(""))).assert_success();
    Some(place)
}

#[test]
fn a_jvm_of_another_user_is_profiled_and_nothing_is_open_to_third_parties() {
    let Some(place) = shared_place() else { return };
    // So long that it goes into a file.
    let includes = (0..100).map(|number| format!("absent.package{number},")).collect::<String>() + "app";
    let script = format!(
        r#"java app.Steps tick 1; {NOBODY} java -cp classes app.Steps tick 20
        library=${{JAVA_TOOL_OPTIONS#-agentpath:}}; library=${{library%%=*}}; outer=${{PPROF_JVM_ROSTER%/*}}
        for attempt in "ls $outer" "touch $outer/1-1.json" "touch $library" "touch $library.other"; do
            if {NOBODY} $attempt 2>/dev/null; then echo "allowed: $attempt"; fi
        done
        echo "${{PPROF_JVM_ROSTER##*/}}" >roster; echo "$outer" >outer"#
    );
    let mut shell = place.inside(Command::new("sh"), Jdk::usual());
    shell.args(["-c", "umask 077; exec \"$@\"", "sh"]).arg(pprof_testkit::pprof_jvm().get_program());
    let output = run(shell.args(["run", "--include", &includes, "-o", "p.json", "sh", "-ec", &script]));
    assert_eq!((output.assert_success().stdout.as_str(), calls(&place.profile("p.json"), TICK)), ("", 21));
    let read = |name| fs::read_to_string(place.path(name)).unwrap().trim().to_owned();
    assert!(!output.stderr.contains(&read("roster")) && !fs::exists(read("outer")).unwrap(), "{output}");
}

#[test]
fn a_temporary_directory_that_is_emptied_loses_no_profile() {
    let place = Place::new();
    let script = r#"rm -r "$TMPDIR"; java app.Steps tick 4; TMPDIR=/absent java app.Steps tick 30"#;
    run(place.command("run -o p.json sh -ec").arg(script)).assert_success();
    assert_eq!(calls(&place.profile("p.json"), TICK), 34);
}

#[test]
fn a_small_or_full_temporary_directory_loses_no_profile() {
    for options in ["size=4k", "nr_inodes=1"] {
        let place = Place::new();
        let script = format!("mount -t tmpfs -o {options} none tmp; echo >tmp/filler || :");
        let command = place.command("run --every 20ms -o p.json java app.Steps tick 5 sleep 100 tick 1");
        let Some(output) = with_mounts(&place, &script, &command) else { return };
        assert!(!output.assert_success().stderr.contains("cannot write"), "{output}");
        assert_eq!(calls(&place.profile("p.json"), TICK), 6, "{options}");
    }
}

#[test]
fn the_jar_and_run_start_where_only_a_directory_that_is_open_to_all_can_be_written() {
    // The program to be run, `$0`, may itself lie under /tmp.
    let pod = r#"mount --bind tmp /var/tmp; mount -t tmpfs -o ro none /var/cache; seal noexec /tmp; cd "$PWD"
        case $0 in /tmp/*) seal exec "${0%/*/*}"; esac
        unset XDG_CACHE_HOME TMPDIR; HOME=/absent"#;
    let jar = pprof_testkit::jar_flag("count,file=p.json");
    let by_jar = Jdk::all().iter().map(|jdk| (Some(jdk), vec![jar.as_str()]));
    for (jdk, words) in by_jar.chain([(None, vec!["run", "-o", "p.json", "java"])]) {
        let place = Place::new();
        fs::set_permissions(place.path("tmp"), Permissions::from_mode(0o777)).unwrap();
        let mut command = jdk.map_or_else(pprof_testkit::pprof_jvm, Jdk::java);
        command.args(words).args(["app.Steps", "tick", "3"]);
        // The second start finds that someone has changed the library.
        for _ in 0..2 {
            let Some(output) = with_mounts(&place, pod, &command) else { return };
            output.assert_success();
            assert_eq!(calls(&place.profile("p.json"), TICK), 3);
            let [library] = &files_under(place.path("tmp"), "so")[..] else { panic!("not one library") };
            assert_eq!(fs::metadata(library).unwrap().permissions().mode() & 0o777, 0o755);
            fs::write(library, "planted").unwrap();
        }
    }
}

#[test]
fn a_script_that_trips_over_the_jvms_acknowledgement_is_explained() {
    let place = Place::new();
    let after =
        |check| run(place.command("run -o p.json sh -c").arg(format!("{check} && java app.Steps tick 2")));
    let first_line = after("java -version 2>&1 | sed -n 1p | grep -q version");
    assert_says(&first_line, "found the JVM's \"Picked up\" line");
    assert!(first_line.status.code() == Some(1) && !first_line.stderr.contains("empty"), "{first_line}");
    after("java -version 2>&1 | grep version").assert_success();
    assert_eq!(calls(&place.profile("p.json"), TICK), 2);
}
