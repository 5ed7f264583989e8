//! Which processes the command reaches, and what it says of those that it cannot.

use crate::target::{COUNTING, Target, assert_says, classes, extreme_jdks, java};
use pprof_testkit::{
    Jdk, Running, assert_fails, calls, eventually, heeding_signals, pprof_jvm, run, skip, tool,
};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const BRIEFLY: [&str; 2] = ["--duration", "50ms"];
const TAX: &str = "live.Service$Tax.add";
const OTHER_USER: u32 = 54_321;

fn is_root() -> bool {
    let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
    if !is_root {
        skip("only root can start a process as another user");
    }
    is_root
}

#[test]
fn ps_lists_jvms_with_or_without_their_counters() {
    let jdk = Jdk::usual();
    let plain = Target::start(&mut java(jdk, &["live.Service", "red\u{1b}[31m"]));
    let closed = Target::service(jdk, &["-XX:-UsePerfData", "-XX:+DisableAttachMechanism"]);
    let listing = run(pprof_jvm().args(["ps", "--full"])).stdout;
    let row = |pid: u32| listing.lines().find(|line| line.trim_start().starts_with(&format!("{pid} ")));
    assert!(
        row(plain.pid).unwrap().contains(" live.Service red") && !listing.contains('\u{1b}'),
        "{listing}"
    );
    assert!(row(closed.pid).unwrap().contains("no-attach"), "{listing}");
    assert!(row(closed.pid).unwrap().split_whitespace().nth(1).unwrap().contains(&jdk.version.to_string()));
    assert_eq!(row(std::process::id()), None);
}

#[test]
fn a_process_that_is_not_a_jvm_is_never_signalled() {
    let script = "trap 'echo signalled' QUIT; echo ready; read x; echo end";
    let mut shell = Target::start(heeding_signals(Command::new("sh")).args(["-c", script]));
    for (verb, arguments) in
        [("attach", &[][..]), ("dump", &[]), ("hunt", &[]), ("knockout", &["a.B.c", "--yes"])]
    {
        assert_fails(&shell.run(verb, arguments), "is not a JVM");
    }
    shell.process.send_line("");
    assert_eq!(shell.process.finish().stdout, "ready\nend\n");
}

#[test]
fn a_pid_that_names_no_process_or_a_thread_is_explained() {
    // Above the kernel's highest pid.
    assert_fails(&run(pprof_jvm().args(["hunt", "4999999"])), "there is no process 4999999");
    let mut target = Target::service(Jdk::usual(), &[]);
    let (pid, tasks) = (target.pid, fs::read_dir(format!("/proc/{}/task", target.pid)).unwrap());
    target.pid = tasks
        .map(|task| task.unwrap().file_name().to_str().unwrap().parse().unwrap())
        .find(|tid| *tid != pid)
        .unwrap();
    assert_fails(&target.run("attach", &[]), &format!("is a thread of process {pid}"));
}

#[test]
fn a_jvm_with_attach_disabled_prints_no_thread_dump() {
    let (disable, no_counters) = ("-XX:+DisableAttachMechanism", "-XX:-UsePerfData");
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "+DisableAttachMechanism\n").unwrap();
    let from_file = format!("-XX:Flags={}", file.path().display());
    for jdk in extreme_jdks() {
        let targets = [
            Target::service(jdk, &[disable]),
            Target::service(jdk, &[no_counters, &from_file]),
            Target::start(java(jdk, &[no_counters, "live.Service"]).env("JAVA_TOOL_OPTIONS", disable)),
        ];
        for mut target in targets {
            assert_fails(&target.run("attach", &BRIEFLY), "attaching is disabled");
            target.assert_undisturbed();
        }
    }
}

#[test]
fn a_deleted_socket_is_reopened_unless_the_signal_would_kill() {
    for jdk in extreme_jdks() {
        for flags in [&[][..], &["-Xrs"]] {
            let mut target = Target::service(jdk, flags);
            target.run("attach", &BRIEFLY).assert_success();
            fs::remove_file(format!("/tmp/.java_pid{}", target.pid)).unwrap();
            let again = target.run("attach", &BRIEFLY);
            match flags {
                [] => assert!(
                    again.status.success() || jdk.version < 14 && again.stderr.contains("too old"),
                    "{again}"
                ),
                _ => assert_fails(&again, "would kill it"),
            }
            target.assert_undisturbed();
        }
    }
}

#[test]
fn commands_that_come_at_once_or_during_start_up_send_one_signal() {
    for jdk in extreme_jdks() {
        let mut process = Running::start(&mut java(jdk, &["live.Service"]));
        let pid = process.pid().to_string();
        // The kernel renames the child only after `spawn` may have returned. A sleep would outlast the start-up.
        let start = Instant::now();
        while fs::read_to_string(format!("/proc/{pid}/comm")).unwrap() != "java\n" {
            assert!(start.elapsed() < Duration::from_secs(60), "the child never became a JVM");
            std::thread::yield_now();
        }
        let hunts = [(); 4].map(|()| Running::start(pprof_jvm().args(["hunt", &pid, "--window", "100ms"])));
        for output in hunts.map(Running::finish) {
            assert!(output.stdout.contains("other threads"), "{output}");
        }
        process.wait_for("ready");
        assert_eq!(process.finish().assert_success().stdout, "ready\n");
    }
}

#[test]
fn a_jvm_that_forbids_dynamic_agents_is_explained() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let mut target = Target::service(jdk, &["-XX:-EnableDynamicAgentLoading"]);
    assert_fails(&target.run("attach", &BRIEFLY), "-XX:+EnableDynamicAgentLoading");
    target.assert_undisturbed();
}

#[test]
fn a_stopped_jvm_is_explained() {
    let mut target = Target::service(Jdk::usual(), &[]);
    target.process.signal("STOP");
    eventually(|| target.proc_file("status").contains("T (stopped)"));
    assert_fails(&target.run("attach", &BRIEFLY), "kill -CONT");
    target.process.signal("CONT");
    target.run("attach", &BRIEFLY).assert_success();
    target.assert_undisturbed();
}

/// A JVM that is pid 1 of its own namespaces, after `setup` has run there.
pub fn contained(jdk: &Jdk, setup: &str) -> Option<Target> {
    let unshare = || {
        let mut command = Command::new(tool("unshare")?);
        command.args(["--map-root-user", "--mount", "--pid", "--kill-child", "--mount-proc"]);
        Some(command)
    };
    if !run(unshare()?.arg("true")).status.success() {
        skip("this system does not allow namespaces");
        return None;
    }
    // The classes may lie under /tmp, so they are copied from the working directory.
    let script = format!("{setup} && cp -r . /tmp/app && cd /tmp/app && exec \"$0\" live.Service");
    let mut command = unshare()?;
    let mut target = Target::start(
        command.args(["sh", "-c", &script]).arg(jdk.home.join("bin/java")).current_dir(classes()),
    );
    let is_child = |pid: &u32| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
        status.contains(&format!("PPid:\t{}\n", target.pid))
    };
    let pids =
        fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    target.pid = pids.into_iter().find(is_child).unwrap();
    Some(target)
}

#[test]
fn reaches_a_jvm_with_its_own_tmp_and_pids() {
    for jdk in extreme_jdks() {
        let Some(mut target) = contained(jdk, "mount -t tmpfs none /tmp") else { return };
        assert!(target.proc_file("status").contains(&format!("NSpid:\t{}\t1\n", target.pid)));
        assert_eq!(calls(&target.profile_of(30, &COUNTING), TAX), 30);
        assert_eq!(calls(&target.profile_of(31, &COUNTING), TAX), 31);
        let hunt = target.run("hunt", &["--window", "100ms", "--thread", "sleeper"]);
        assert_fails(&hunt, "no Java thread matches");
        let hunt = target.run("hunt", &["--window", "100ms", "--thread", "main"]);
        assert!(hunt.stdout.contains("of thread \"main\""), "{hunt}");
        assert_eq!(target.agent_copies().len(), 1);
        let mut left: Vec<_> = fs::read_dir(format!("/proc/{}/root/tmp", target.pid))
            .unwrap()
            .map(|entry| entry.unwrap().file_name())
            .collect();
        left.sort();
        assert_eq!(
            left,
            [
                ".java_pid1",
                &format!(".pprof-jvm-{}", fs::metadata("/proc/self").unwrap().uid()),
                "app",
                "hsperfdata_root"
            ]
        );
        target.assert_undisturbed();
    }
}

#[test]
fn the_library_avoids_a_noexec_tmp_and_a_directory_open_to_others() {
    let setup = "mount -t tmpfs -o noexec none /tmp && mount -t tmpfs none /var/tmp";
    let Some(mut target) = contained(Jdk::usual(), setup) else { return };
    let name = format!(".pprof-jvm-{}", fs::metadata("/proc/self").unwrap().uid());
    let open = Path::new(&format!("/proc/{}/root/var/tmp", target.pid)).join(&name);
    fs::create_dir(&open).unwrap();
    fs::set_permissions(&open, fs::Permissions::from_mode(0o777)).unwrap();
    assert_eq!(calls(&target.profile_of(30, &COUNTING), TAX), 30);
    assert!(target.agent_copies()[0].starts_with("/var/tmp/.pprof-jvm-"), "{:?}", target.agent_copies());
    assert_eq!(fs::read_dir(open).unwrap().count(), 0);
}

#[test]
fn a_socket_in_the_jvms_own_temporary_directory_is_found() {
    let other = tempfile::tempdir().unwrap();
    let flag = format!("-XX:AltTempDir={}", other.path().display());
    let mut target = Target::service(Jdk::usual(), &["-XX:+IgnoreUnrecognizedVMOptions", &flag]);
    target.run("attach", &BRIEFLY).assert_success();
    // A JVM that does not know the flag has used /tmp. Its socket is moved to where a later one would have it.
    let name = format!(".java_pid{}", target.pid);
    let (usual, moved) = (Path::new("/tmp").join(&name), other.path().join(&name));
    if !moved.exists() {
        fs::rename(&usual, moved).unwrap();
    }
    assert_eq!(calls(&target.profile_of(3, &COUNTING), TAX), 3);
    assert!(!usual.exists());
    target.assert_undisturbed();
}

#[test]
fn only_root_reaches_the_jvm_of_another_user() {
    if !is_root() {
        return;
    }
    let public = tempfile::tempdir().unwrap();
    let mut copy = Command::new("cp");
    run(copy.arg("-r").arg(classes().join("live")).arg(pprof_jvm().get_program()).arg(public.path()))
        .assert_success();
    run(Command::new("chmod").args(["-R", "a+rX"]).arg(public.path())).assert_success();
    for jdk in extreme_jdks() {
        let mut java = jdk.java();
        let mut target =
            Target::start(java.arg("live.Service").current_dir(&public).uid(OTHER_USER).gid(OTHER_USER));
        // A JVM of root's that was killed may have had this pid, and its socket would be in the way.
        let _ = fs::remove_file(format!("/tmp/.java_pid{}", target.pid));
        let mut stranger = Command::new(public.path().join("pprof-jvm"));
        stranger.args(["hunt", &target.pid.to_string()]).uid(OTHER_USER + 1).gid(OTHER_USER + 1);
        assert_fails(&run(stranger.current_dir(&public)), "belongs to another user");

        // Its own user may enter its working directory, but not read it.
        fs::set_permissions(&public, fs::Permissions::from_mode(0o711)).unwrap();
        let mut owner = Command::new(public.path().join("pprof-jvm"));
        owner.args(["hunt", &target.pid.to_string(), "--window", "100ms"]).uid(OTHER_USER).gid(OTHER_USER);
        assert_says(&run(owner.current_dir(&public)), "other threads");

        assert_eq!(calls(&target.profile_of(8, &COUNTING), TAX), 8);
        assert_eq!(fs::metadata(target.directory.path().join("p.json")).unwrap().uid(), 0);
        let home = fs::metadata(Path::new(&target.agent_copies()[0]).parent().unwrap()).unwrap();
        assert_eq!((home.uid(), home.mode() & 0o777), (OTHER_USER, 0o700));
        target.assert_undisturbed();
        target.process.finish().assert_success();
    }
    fs::remove_dir_all(format!("/tmp/.pprof-jvm-{OTHER_USER}")).unwrap();
}
