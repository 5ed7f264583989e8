//! Where the jar puts its library.

use super::assert_refused;
use crate::{Place, TICK};
use pprof_testkit::{Output, Running, agent_path, calls, files_under, run};
use std::env::consts::DLL_EXTENSION;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

/// A place with a home of this mode. Whatever the umask, only the user can write in the rest.
fn with_home(mode: u32) -> Place {
    let place = Place::new();
    fs::create_dir(place.path("home")).unwrap();
    for (name, mode) in [(".", 0o700), ("tmp", 0o700), ("home", mode)] {
        fs::set_permissions(place.path(name), Permissions::from_mode(mode)).unwrap();
    }
    place
}

fn at_home(place: &Place, mut command: Command) -> Command {
    command.env_remove("XDG_CACHE_HOME").env("HOME", place.path("home"));
    command
}

/// Profiles a program, and returns the one library in the place.
fn unpacked(place: &Place) -> PathBuf {
    run(&mut at_home(place, place.ticking())).assert_success();
    assert_eq!(calls(&place.profile("p.json"), TICK), 7);
    let [library] = &files_under(place.path(""), DLL_EXTENSION)[..] else { panic!("not one library") };
    library.clone()
}

#[test]
fn a_damaged_open_or_planted_library_is_replaced() {
    let (place, genuine) = (with_home(0o755), fs::read(agent_path()).unwrap());
    let library = unpacked(&place);
    assert!(library.starts_with(place.path("home/.cache/pprof-jvm")), "{library:?}");
    let written = || fs::metadata(&library).unwrap().modified().unwrap();
    let first = written();
    assert_eq!((unpacked(&place), written()), (library.clone(), first));

    let mut damaged = genuine.clone();
    damaged[genuine.len() / 2] ^= 1;
    fs::write(&library, damaged).unwrap();
    assert!(fs::read(unpacked(&place)).unwrap() == genuine);

    fs::set_permissions(&library, Permissions::from_mode(0o777)).unwrap();
    assert_eq!(fs::metadata(unpacked(&place)).unwrap().permissions().mode() & 0o777, 0o755);

    fs::rename(&library, place.path("elsewhere")).unwrap();
    symlink(place.path("elsewhere"), &library).unwrap();
    assert!(!unpacked(&place).is_symlink());
}

#[test]
fn a_home_that_is_open_to_others_is_not_used() {
    let place = with_home(0o777);
    assert!(unpacked(&place).starts_with(place.path("tmp")));
    assert_eq!(place.names("home"), [""; 0]);
}

#[test]
fn jvms_that_start_together_all_get_a_whole_library() {
    let place = with_home(0o755);
    let jvms = [(); 3].map(|()| Running::start(&mut at_home(&place, place.ticking())));
    jvms.into_iter().for_each(|jvm| _ = jvm.finish().assert_success());
    assert_eq!(fs::read_dir(unpacked(&place).parent().unwrap()).unwrap().count(), 1);
}

/// Runs the program after `script`, in a mount namespace of its own.
fn with_mounts(place: &Place, script: &str) -> Option<Output> {
    crate::with_mounts(
        place,
        &format!(r#"unset XDG_CACHE_HOME; HOME="$PWD/home"; {script}"#),
        &place.ticking(),
    )
}

#[test]
fn a_read_only_home_and_a_noexec_tmp_leave_var_tmp() {
    let place = with_home(0o755);
    fs::create_dir(place.path("var")).unwrap();
    let hardened =
        r#"mount --bind "$PWD/var" /var/tmp; seal noexec /tmp; seal noexec "$TMPDIR"; seal ro "$HOME""#;
    let Some(output) = with_mounts(&place, &format!("{hardened}; seal noexec /var/tmp")) else { return };
    assert_refused(
        &output,
        &[
            "set XDG_CACHE_HOME",
            "Read-only file system",
            "/var/tmp/pprof-jvm-0: its file system is mounted noexec",
        ],
    );

    with_mounts(&place, hardened).unwrap().assert_success();
    assert_eq!(calls(&place.profile("p.json"), TICK), 7);
    let libraries = files_under(place.path(""), DLL_EXTENSION);
    assert!(matches!(&libraries[..], [only] if only.starts_with(place.path("var"))), "{libraries:?}");
}

#[test]
fn a_library_that_is_in_a_read_only_home_already_is_used() {
    let place = with_home(0o755);
    let library = unpacked(&place);
    let Some(output) = with_mounts(&place, r#"seal ro "$HOME""#) else { return };
    output.assert_success();
    assert_eq!(files_under(place.path(""), DLL_EXTENSION), [library]);
}
