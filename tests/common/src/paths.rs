//! Where things are: the checkout, the build directory and the cache in it.

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{collections::BTreeMap, env, fs};

/// A path in the checkout.
pub fn repository(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(relative)
}

/// `target/debug` or `target/release`; a test runs from `deps` in it.
pub(crate) fn build_directory() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

/// A directory under `target/` that `fill` fills once for each `key`, and that later runs reuse.
/// It is moved after filling, so it must not record its own path.
pub fn cached(name: &str, key: impl Hash, fill: impl FnOnce(&Path)) -> PathBuf {
    static LOCKS: Mutex<BTreeMap<PathBuf, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());

    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let cache = build_directory().with_file_name("test-cache");
    let entry = cache.join(format!("{name}-{:016x}", hasher.finish()));
    let lock = LOCKS.lock().unwrap().entry(entry.clone()).or_default().clone();
    let _filling = lock.lock().unwrap_or_else(PoisonError::into_inner);
    if !entry.exists() {
        fs::create_dir_all(&cache).unwrap();
        let draft = tempfile::tempdir_in(&cache).unwrap();
        fill(draft.path());
        // Another process may have finished the same entry first.
        if let Err(error) = fs::rename(draft.path(), &entry) {
            assert!(entry.exists(), "cannot create {}: {error}", entry.display());
        }
    }
    entry
}

/// The files with this extension at any depth under `directory`, sorted.
pub fn files_under(directory: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let directory = directory.as_ref();
    let entries = fs::read_dir(directory).unwrap_or_else(|error| panic!("{}: {error}", directory.display()));
    let mut files = Vec::new();
    for path in entries.map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_under(path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// The value of `-cp` for these jars and directories.
pub fn class_path(entries: impl IntoIterator<Item = impl AsRef<OsStr>>) -> OsString {
    env::join_paths(entries).unwrap()
}
