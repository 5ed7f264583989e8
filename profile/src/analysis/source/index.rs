//! Lists the source files under some roots, by their names.
//!
//! A name from a profile is only ever a key into this list. No path is built from one, and no symbolic link
//! under a root is followed, so a profile cannot make us read outside the roots.

use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

const EXTENSIONS: [&str; 8] = ["java", "kt", "kts", "scala", "groovy", "clj", "cljc", "aj"];
const BUILD_FILES: [&str; 6] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "build.sbt"];
pub(super) const MAX_ENTRIES: usize = 1_000_000;
const MAX_FILE_BYTES: u64 = 8 << 20;

pub(super) type Jar = ZipArchive<BufReader<File>>;

pub(super) struct Entry {
    /// On disk, or in the jar.
    pub path: PathBuf,
    /// The place of its root among those that were searched.
    pub root: usize,
    /// The jar's place in `jars`, and the entry's in the jar.
    packed: Option<(usize, usize)>,
}

#[derive(Default)]
pub(super) struct Index {
    /// Has a key for each name that is wanted.
    entries: FxHashMap<String, Vec<Entry>>,
    jars: Vec<(PathBuf, RefCell<Jar>)>,
    /// How many have been searched.
    roots: usize,
    has_files: bool,
}

impl Index {
    /// `wanted` holds paths such as `shop/Cart.java`.
    pub fn new(roots: &[PathBuf], wanted: &FxHashSet<String>) -> Self {
        let is_source = |path: &&String| path.rsplit_once('.').is_some_and(|it| EXTENSIONS.contains(&it.1));
        let names = wanted.iter().filter(is_source).map(|path| (file_name(path).to_owned(), Vec::new()));
        let mut index = Self { entries: names.collect(), ..Self::default() };
        if index.entries.is_empty() {
            return index;
        }
        for root in roots {
            if root.is_dir() {
                index.add_directory(root, |_| true)
            } else {
                index.add_jar(root)
            }
            index.roots += 1;
        }
        // Outside a project, the working directory may be a whole home or disk.
        let is_project = BUILD_FILES.iter().any(|name| Path::new(name).is_file());
        let packages: FxHashSet<&Path> = wanted.iter().flat_map(|it| Path::new(it).ancestors()).collect();
        let is_usual = |path: &Path| is_project || path.starts_with("src") || packages.contains(path);
        index.add_directory(Path::new("."), is_usual);
        index
    }

    pub fn has_any(&self) -> bool {
        self.has_files || !self.jars.is_empty()
    }

    pub fn candidates(&self, path: &str) -> &[Entry] {
        self.entries.get(file_name(path)).map_or(&[], Vec::as_slice)
    }

    pub fn read(&self, entry: &Entry) -> Option<Vec<u8>> {
        match entry.packed {
            Some((jar, at)) => read_limited(self.jars[jar].1.borrow_mut().by_index(at).ok()?),
            None => read_limited(File::open(&entry.path).ok()?),
        }
    }

    /// `lib-sources.jar!/a/B.java` for a file in a jar.
    pub fn shown(&self, entry: &Entry) -> String {
        let path = entry.path.strip_prefix(".").unwrap_or(&entry.path).display();
        entry.packed.map_or(path.to_string(), |(jar, _)| format!("{}!/{path}", self.jars[jar].0.display()))
    }

    /// The names of the directories and the jar that lead to the file.
    pub fn way_to(&self, entry: &Entry) -> Vec<String> {
        let on_disk = entry.packed.map_or(&entry.path, |(jar, _)| &self.jars[jar].0);
        let whole = std::path::absolute(on_disk).unwrap_or_default();
        whole.iter().map(|it| it.to_string_lossy().trim_end_matches("-sources.jar").to_owned()).collect()
    }

    /// `enters` is asked about each directory, by its path from the root.
    fn add_directory(&mut self, root: &Path, enters: impl Fn(&Path) -> bool) {
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_foreign = name.starts_with('.') || name == "node_modules";
            let may_enter = || !is_foreign && entry.path().strip_prefix(root).is_ok_and(&enters);
            entry.depth() == 0 || !entry.file_type().is_dir() || may_enter()
        };
        let walk = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted);
        for file in walk.take(MAX_ENTRIES).flatten().filter(|entry| entry.file_type().is_file()) {
            let name = file.file_name().to_string_lossy();
            if name.ends_with("-sources.jar") {
                self.add_jar(file.path());
            } else if let Some(entries) = self.entries.get_mut(&*name) {
                entries.push(Entry { path: file.into_path(), root: self.roots, packed: None });
                self.has_files = true;
            }
        }
    }

    fn add_jar(&mut self, path: &Path) {
        let Ok(jar) = open_jar(path) else { return };
        let mut is_used = false;
        for (at, name) in (0..jar.len()).filter_map(|at| Some((at, jar.name_for_index(at)?))) {
            if let Some(entries) = self.entries.get_mut(file_name(name)) {
                entries.push(Entry {
                    path: name.into(),
                    root: self.roots,
                    packed: Some((self.jars.len(), at)),
                });
                is_used = true;
            }
        }
        if is_used {
            self.jars.push((path.into(), jar.into()));
        }
    }
}

impl Entry {
    pub fn is_on_disk(&self) -> bool {
        self.packed.is_none()
    }
}

pub(super) fn open_jar(path: &Path) -> io::Result<Jar> {
    ZipArchive::new(BufReader::new(File::open(path)?))
        .map_err(|_| io::Error::other("it is neither a directory nor a jar; name one that holds sources"))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn read_limited(file: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    (file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).ok()? as u64 <= MAX_FILE_BYTES).then_some(bytes)
}
