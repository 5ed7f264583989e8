//! The commit that a branch started from, in a work tree of its own.

use anyhow::{Context, Result, ensure};
use pprof_profile::terminal_safe;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

pub(super) struct MergeBase {
    pub commit: String,
    /// The top of the user's checkout, and the working directory's path in it.
    top: String,
    prefix: String,
    tree: String,
    _directory: TempDir,
}

impl MergeBase {
    pub fn check_out(reference: &str) -> Result<Self> {
        let top = git(&["rev-parse", "--show-toplevel"]).context("--against needs a Git checkout")?;
        let commit = git(&["merge-base", "--end-of-options", reference, "HEAD"]).with_context(|| {
            format!(
                "no commit is common to HEAD and {}; a shallow clone must fetch their history",
                terminal_safe(reference)
            )
        })?;
        let (prefix, directory) = (git(&["rev-parse", "--show-prefix"])?, tempfile::tempdir()?);
        // Gradle names a project by its directory.
        let tree = directory.path().join(Path::new(&top).file_name().unwrap_or(OsStr::new("base")));
        let tree = tree.to_string_lossy().into_owned();
        git(&["-c", "core.hooksPath=/dev/null", "worktree", "add", "--detach", &tree, &commit])?;
        Ok(Self { commit: commit.chars().take(10).collect(), top, prefix, tree, _directory: directory })
    }

    /// Does the work in the same directory of that tree. A path in the command that leads into the checkout would measure the
    /// wrong code, so it is moved too.
    pub fn within<T>(&self, command: &[OsString], work: impl FnOnce(&[OsString]) -> Result<T>) -> Result<T> {
        let moved = |word: &OsString| {
            let (flag, rest) = word.to_str()?.split_once(&self.top)?;
            Path::new(&format!("{}{rest}", self.tree))
                .exists()
                .then(|| format!("{flag}{}{rest}", self.tree).into())
        };
        let command: Vec<OsString> = command.iter().map(|word| moved(word).unwrap_or(word.clone())).collect();
        let home = env::current_dir()?;
        env::set_current_dir(Path::new(&self.tree).join(&self.prefix))
            .context("this directory is not in that commit")?;
        let outcome = work(&command);
        env::set_current_dir(home)?;
        outcome
    }
}

impl Drop for MergeBase {
    fn drop(&mut self) {
        let _ = git(&["worktree", "remove", "--force", &self.tree]);
    }
}

fn git(arguments: &[&str]) -> Result<String> {
    // A hook's index is the user's.
    let output = Command::new("git")
        .args(arguments)
        .env_remove("GIT_INDEX_FILE")
        .output()
        .context("cannot run git")?;
    ensure!(
        output.status.success(),
        "git said: {}",
        terminal_safe(String::from_utf8_lossy(&output.stderr).trim())
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}
