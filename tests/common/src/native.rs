//! C code that a test loads into a JVM.

use crate::{Jdk, cached, run, tool};
use std::env::consts::{DLL_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Compiles a JNI library or a JVMTI agent once. Without a C compiler, the test is skipped.
pub fn native_library(source: &Path) -> Option<PathBuf> {
    Some(compile_library(Command::new(tool("cc")?), source))
}

pub(crate) fn compile_library(mut command: Command, source: &Path) -> PathBuf {
    let name = format!("library{DLL_SUFFIX}");
    let directory = cached("native", (format!("{command:?}"), fs::read(source).unwrap()), |draft| {
        let headers = Jdk::usual().home.join("include");
        command.args(["-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-pthread"]);
        command.arg("-I").arg(&headers).arg("-I").arg(headers.join(if OS == "macos" {
            "darwin"
        } else {
            OS
        }));
        run(command.arg(source).arg("-o").arg(draft.join(&name))).assert_success();
    });
    directory.join(name)
}
