//! Compiles the programs, with each JDK's own javac and as few runs of it as possible.

use crate::app::App;
use pprof_testkit::{Jdk, cached, class_path, files_under, maven_jar, repository, run};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

const ASM: &str = "org.ow2.asm:asm:9.8";

/// The JVM arguments that find and name the main class. `None` if the test is skipped.
pub fn launch_arguments(app: &App, jdk: &Jdk) -> Option<[OsString; 4]> {
    if is_in_module(&app.source) {
        let classes = jdk.compile(&files_under(app.source.parent().unwrap(), "java"), &[]);
        return Some(["-p".into(), classes.into(), "-m".into(), format!("app/{}", app.class).into()]);
    }
    let apps = App::all().iter().filter(|other| other.oldest_jdk <= jdk.version);
    let sources =
        apps.map(|other| other.source.clone()).chain(files_under(repository("testapps/support"), "java"));
    let (with_asm, without): (Vec<_>, Vec<_>) =
        sources.filter(|source| !is_in_module(source)).partition(|source| needs_asm(source));
    let mut path = vec![jdk.compile(&without, &[])];
    if needs_asm(&app.source) {
        path.push(maven_jar(ASM)?);
        path.push(jdk.compile(&with_asm, &["-cp", class_path(&path).to_str().unwrap()]));
    }
    Some(["-cp".into(), class_path(path), "-Dfile.encoding=UTF-8".into(), app.class.clone().into()])
}

fn is_in_module(source: &Path) -> bool {
    source.with_file_name("module-info.java").exists()
}

fn needs_asm(source: &Path) -> bool {
    fs::read_to_string(source).unwrap().contains("org.objectweb.asm")
}

/// A jar that names the program's class as a Java agent.
pub fn premain_jar(app: &App) -> PathBuf {
    let manifest =
        format!("Premain-Class: {}\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n", app.class);
    let directory = cached("premain", &manifest, |draft| {
        fs::write(draft.join("manifest"), &manifest).unwrap();
        run(Jdk::usual().command("jar").current_dir(draft).args(["cfm", "agent.jar", "manifest"]))
            .assert_success();
    });
    directory.join("agent.jar")
}
