//! Reads the class files of a directory or a jar, by the URL that its classes have as their code source.

use super::index::{Jar, MAX_ENTRIES, open_jar, read_limited};
use percent_encoding::percent_decode_str;
use std::fs::File;
use std::path::PathBuf;
use walkdir::WalkDir;

const EXTENSION: &str = ".class";

pub struct ClassFiles(Root);

enum Root {
    Directory(PathBuf),
    /// With the directory in it, as in `BOOT-INF/classes/`.
    Jar(Jar, String),
}

impl ClassFiles {
    /// `None` if it cannot be read here, as a jar inside a jar cannot.
    pub fn open(location: &str) -> Option<Self> {
        let url = location.strip_prefix("jar:").unwrap_or(location);
        let path = url.strip_prefix("file:").or_else(|| url.strip_prefix("nested:"))?;
        let path = percent_decode_str(path).decode_utf8_lossy();
        if PathBuf::from(&*path).is_dir() {
            return Some(Self(Root::Directory(PathBuf::from(&*path))));
        }
        // Spring Boot writes `app.jar!/BOOT-INF/classes!/` or `app.jar/!BOOT-INF/classes/!/`.
        let (jar, inside) = path.split_once('!').unwrap_or((&path, ""));
        let (jar, inside) = (PathBuf::from(jar.trim_end_matches('/')), inside.trim_matches(['!', '/']));
        let inside = if inside.is_empty() { String::new() } else { format!("{inside}/") };
        (jar.is_file() && !inside.ends_with(".jar/")).then_some(())?;
        Some(Self(Root::Jar(open_jar(&jar).ok()?, inside)))
    }

    /// The classes' names with dots, as far as the files' paths tell.
    pub(crate) fn names(&self) -> Vec<String> {
        let name = |path: &str| Some(path.strip_suffix(EXTENSION)?.replace('/', "."));
        match &self.0 {
            Root::Jar(jar, inside) => {
                jar.file_names().filter_map(|it| name(it.strip_prefix(inside)?)).collect()
            }
            Root::Directory(root) => {
                // The class path may be a whole home. No package has a dot or a hyphen.
                let may_be_package = |name: &str| !name.contains(['.', '-']);
                let walk = WalkDir::new(root).min_depth(1).into_iter().filter_entry(|it| {
                    it.file_type().is_file() || it.file_name().to_str().is_some_and(may_be_package)
                });
                let files = walk.take(MAX_ENTRIES).flatten();
                files.filter_map(|it| name(it.path().strip_prefix(root).ok()?.to_str()?)).collect()
            }
        }
    }

    pub fn read(&mut self, class: &str) -> Option<Vec<u8>> {
        let path = class.replace('.', "/") + EXTENSION;
        match &mut self.0 {
            Root::Directory(root) => read_limited(File::open(root.join(path)).ok()?),
            Root::Jar(jar, inside) => read_limited(jar.by_name(&format!("{inside}{path}")).ok()?),
        }
    }
}
