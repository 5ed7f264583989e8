//! What an installed command brings with it: `agent-path`, `demo` and the release archive.

use crate::{Place, assert_says, method};
use pprof_testkit::{Jdk, calls, pprof_jvm, repository, run};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

fn agent_path(place: &Place, home: &str) -> PathBuf {
    let mut command = place.command("agent-path");
    run(command.env_remove("XDG_CACHE_HOME").env("HOME", place.path(home)))
        .assert_success()
        .stdout
        .trim_end()
        .into()
}

fn make_directory(place: &Place, name: &str, mode: u32) {
    fs::create_dir(place.path(name)).unwrap();
    fs::set_permissions(place.path(name), Permissions::from_mode(mode)).unwrap();
}

/// Whatever the umask, only the user can write here.
fn private_place() -> Place {
    let place = Place::new();
    for name in [".", "tmp"] {
        fs::set_permissions(place.path(name), Permissions::from_mode(0o700)).unwrap();
    }
    place
}

#[test]
fn a_damaged_or_planted_library_is_replaced() {
    let place = private_place();
    make_directory(&place, "home", 0o755);
    let path = agent_path(&place, "home");
    assert!(path.starts_with(place.path("home/.cache/pprof-jvm").canonicalize().unwrap()), "{path:?}");
    let library = fs::read(&path).unwrap();

    fs::write(&path, "damaged").unwrap();
    assert!(fs::read(agent_path(&place, "home")).unwrap() == library);

    fs::rename(&path, place.path("elsewhere")).unwrap();
    symlink(place.path("elsewhere"), &path).unwrap();
    assert!(!agent_path(&place, "home").is_symlink());
}

#[test]
fn a_home_that_is_missing_or_open_to_others_is_not_used() {
    let place = private_place();
    make_directory(&place, "open", 0o777);
    make_directory(&place, "a=b", 0o755);
    for home in ["missing", "open", "a=b"] {
        let path = agent_path(&place, home);
        assert!(path.starts_with(place.path("tmp").canonicalize().unwrap()) && path.is_file(), "{path:?}");
    }
    assert_eq!(place.names("open"), [""; 0]);
}

#[test]
fn the_demo_shows_its_three_lessons() {
    let place = Place::new();
    let output = run(place.command("demo -o p.json").env("JAVA_HOME", &Jdk::all()[0].home));
    assert_says(output.assert_success(), "demo.Catalog.find(String)");
    let profile = place.profile("p.json");
    assert_eq!(
        (calls(&profile, "demo.Catalog.find"), calls(&profile, "demo.Receipt.sign")),
        (100_000, 20_000)
    );
    assert!(calls(&profile, "demo.Product.hasCode") > 90_000_000);
    let settle = method(&profile, "demo.Bank", "settle");
    assert!(settle.self_waiting_ns > settle.self_ns, "{settle:?}");
    assert_eq!(place.names("tmp"), [""; 0]);

    let output = run(place.command("demo").env_remove("JAVA_HOME").env("PATH", place.path("tmp")));
    assert_says(&output, "needs Java");
}

#[test]
fn the_release_archive_holds_a_command_and_a_library_that_work() {
    let place = Place::new();
    let inside = |program: PathBuf| place.inside(Command::new(program), Jdk::usual());
    let output = run(inside(repository("scripts/release-archive")).arg(".").arg(pprof_jvm().get_program()));
    let archive = output.assert_success().stdout.trim_end();
    run(inside("tar".into()).args(["--strip-components=1", "-xzf", archive])).assert_success();
    for file in [
        "LICENSE",
        "lib/pprof-api.jar",
        "lib/pprof-jvm.jar",
        "share/bash-completion/completions/pprof-jvm",
        "share/fish/vendor_completions.d/pprof-jvm.fish",
        "share/man/man1/pprof-jvm-attach.1",
        "share/zsh/site-functions/_pprof-jvm",
    ] {
        assert!(fs::metadata(place.path(file)).is_ok_and(|it| it.len() > 0), "{file}");
    }

    let agent = format!("-agentpath:lib/libpprof{}=file=p.json", std::env::consts::DLL_SUFFIX);
    run(inside("java".into()).arg(agent).args(["app.Steps", "tick", "4321"])).assert_success();
    let report = run(inside(place.path("bin/pprof-jvm")).args(["report", "p.json"]));
    assert!(report.stdout.contains("4,321"), "{report}");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
fn the_check_of_a_library_names_what_its_platform_lacks() {
    let place = Place::new();
    let library = |function: &str| {
        let source = format!("int {function}(void); int call(void) {{ return {function}(); }}");
        fs::write(place.path("library.c"), source).unwrap();
        pprof_testkit::native_library(&place.path("library.c"))
    };
    // They came with glibc 2.2.5 and 2.30.
    let (Some(old), Some(new)) = (library("getpid"), library("gettid")) else { return };
    let check =
        |platform, library| run(Command::new(repository("scripts/check-linking")).arg(platform).arg(library));
    check("linux-x86_64", &old).assert_success();
    for (platform, library, need) in [
        ("linux-x86_64", &new, "gettid@GLIBC_2.30"),
        ("linux-aarch64", &old, "another CPU"),
        ("linux-x86_64-musl", &old, "libc.so.6"),
    ] {
        let output = check(platform, library);
        assert!(output.status.code() == Some(1) && output.stderr.contains(need), "{output}");
    }
}

/// `cargo install --git` looks in every directory that is not hidden, and refuses to choose between programs.
#[test]
fn the_command_is_the_only_program_that_an_install_from_git_finds() {
    fn has_programs(package: &Path) -> bool {
        fs::read_to_string(package.join("Cargo.toml")).is_ok_and(|manifest| {
            manifest.contains("[[bin]]")
                || ["src/main.rs", "src/bin"].iter().any(|it| package.join(it).exists())
        })
    }
    let (mut directories, mut packages) = (vec![repository("")], Vec::new());
    while let Some(directory) = directories.pop() {
        let entries = fs::read_dir(&directory).unwrap().map(Result::unwrap);
        let searched = entries.filter(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            entry.file_type().unwrap().is_dir()
                && !name.starts_with('.')
                && !["target", "node_modules"].contains(&&*name)
        });
        directories.extend(searched.map(|entry| entry.path()));
        packages.extend(has_programs(&directory).then_some(directory));
    }
    assert_eq!(packages, [repository("")]);
}
