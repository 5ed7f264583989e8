//! Finds the source of a profile's methods.

mod class_files;
mod index;
mod text;

use super::Analysis;
use crate::model::{Error, Method, Origin};
pub use class_files::ClassFiles;
use index::{Entry, Index};
use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use text::Text;

/// The part of one file that a method's lines lie in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// As in [`crate::model::Code::file`].
    pub file: Option<String>,
    /// Where the file was found, for the reader.
    pub path: String,
    pub first_line: u32,
    /// Not escaped for any medium.
    pub text: Vec<String>,
    /// A sentence that says why the file does not fit the class.
    pub warning: Option<String>,
}

pub struct Sources<'a> {
    profile: &'a Analysis<'a>,
    index: Index,
    /// By the path that is shown.
    texts: RefCell<FxHashMap<String, Option<Rc<Text>>>>,
}

/// Finds out now whether `root` can be one of [`crate::analysis::View::sources`].
pub fn check_source(root: &Path) -> Result<(), Error> {
    let opened = if root.is_dir() { root.read_dir().map(drop) } else { index::open_jar(root).map(drop) };
    opened.map_err(|error| Error::read(root, error))
}

impl<'a> Sources<'a> {
    /// Looks in `roots`, which are directories and source jars, and then under the working directory.
    pub fn new(profile: &'a Analysis<'a>, roots: &[PathBuf]) -> Self {
        let mut seen = FxHashSet::default();
        let sampled = profile.frames.iter().filter(|it| it.line > 0).map(|it| (it.method, &None));
        let mut places = Vec::from_iter(profile.code.iter().map(|it| (it.method, &it.file)).chain(sampled));
        places.dedup();
        let places = places.into_iter().map(|(method, file)| (&profile.methods[method as usize], file));
        let paths = places
            .filter(|&(method, file)| seen.insert((&method.class, &method.source_file, file)))
            .map(|(method, file)| method.source_path(file));
        Self {
            profile,
            index: Index::new(roots, &paths.collect::<FxHashSet<_>>()),
            texts: RefCell::default(),
        }
    }

    /// One for each file that has lines of the method and was found.
    pub fn listings(&self, method: u32) -> Vec<Listing> {
        files(self.profile, method).into_iter().filter_map(|file| self.listing(method, file)).collect()
    }

    /// The file's whole path, if it was found outside a jar.
    pub(crate) fn on_disk(&self, method: u32, file: &Option<String>) -> Option<String> {
        let found = self.find(method, file, Entry::is_on_disk)?;
        Some(std::path::absolute(&found.entry.path).ok()?.to_string_lossy().into_owned())
    }

    /// Where the file is, or else its path from a root of sources. `None` for a row without source.
    pub(crate) fn path(&self, method: u32, file: &Option<String>) -> Option<String> {
        let row = &self.profile.methods[method as usize];
        let has_source = row.source_file.is_some() || self.profile.lines(Some(method)).next().is_some();
        has_source.then(|| self.on_disk(method, file).unwrap_or_else(|| row.source_path(file)))
    }

    fn listing(&self, method: u32, file: &Option<String>) -> Option<Listing> {
        let Found { entry, text, misfit } = self.find(method, file, |_| true)?;
        let extent =
            text.extent(&self.profile.methods[method as usize], &known_lines(self.profile, method, file));
        let path = self.index.shown(entry);
        Some(Listing {
            file: file.clone(),
            first_line: *extent.start() as u32,
            text: text.lines.get(extent.start() - 1..*extent.end()).unwrap_or_default().to_vec(),
            warning: misfit.map(|why| format!("{path} is not the source that was compiled: {why}.")),
            path,
        })
    }

    /// The first file of the right name and package that fits the method, or else the first that does not. Of a
    /// root's files, only those of the module that ran are considered.
    fn find(&self, method: u32, file: &Option<String>, may_be: fn(&Entry) -> bool) -> Option<Found<'_>> {
        self.index.has_any().then_some(())?;
        let known = Some(known_lines(self.profile, method, file)).filter(|it| !it.is_empty())?;
        let (sites, method) = (self.profile.sites(Some(method)), &self.profile.methods[method as usize]);
        let path = method.source_path(file);
        let package = path.rsplit_once('/').map_or("", |(package, _)| package);
        let candidates = self.index.candidates(&path).iter().filter(|it| may_be(it)).filter_map(|entry| {
            let lies_in_package = !package.is_empty() && entry.path.ends_with(&path);
            let text = self.text(entry).filter(|text| lies_in_package || text.package == package)?;
            Some(Found { entry, misfit: text.misfit(method, &known, sites.clone()), text })
        });
        let mut candidates: Vec<Found> = candidates.collect();
        let of_roots = candidates.chunk_by_mut(|a, b| a.entry.root == b.entry.root);
        for of_root in of_roots.filter(|it| it.len() > 1) {
            of_root.sort_by_cached_key(|found| {
                let (shared, others) = self.nearness(found.entry, method);
                (Reverse(shared), found.misfit.is_some(), others)
            });
        }
        candidates.dedup_by_key(|found| found.entry.root);
        candidates.into_iter().min_by_key(|found| found.misfit.is_some())
    }

    /// How many of the names on the way to a file are in the URL that the method's package came from, as `billing` is
    /// in `billing/target/classes` and in `billing-1.0.jar`, and how many are not.
    fn nearness(&self, entry: &Entry, method: &Method) -> (usize, usize) {
        let mut way = self.index.way_to(entry);
        way.retain(|name| !method.package().split('.').any(|it| it == name));
        let shared = |origin: &Origin| {
            let location = percent_decode_str(&origin.location).decode_utf8_lossy();
            let is_named = |name: &&String| {
                let is_suffix = |rest: &str| {
                    matches!(rest.as_bytes(), [] | b".jar" | b"-classes" | [b'-', b'0'..=b'9', ..])
                };
                location.split(['/', '!']).any(|part| part.strip_prefix(*name).is_some_and(is_suffix))
            };
            way.iter().filter(is_named).count()
        };
        let origins = self.profile.origins.iter().filter(|it| it.packages.contains(method.package()));
        origins.map(shared).max().map_or((0, 0), |shared| (shared, way.len() - shared))
    }

    fn text(&self, entry: &Entry) -> Option<Rc<Text>> {
        let read = || self.index.read(entry).map(|bytes| Text::new(&bytes).into());
        self.texts.borrow_mut().entry(self.index.shown(entry)).or_insert_with(read).clone()
    }
}

struct Found<'a> {
    entry: &'a Entry,
    text: Rc<Text>,
    misfit: Option<String>,
}

fn files<'a>(profile: &'a Analysis, method: u32) -> Vec<&'a Option<String>> {
    let mut files: Vec<_> = profile.lines(Some(method)).map(|it| it.file).collect();
    files.dedup();
    files
}

fn known_lines(profile: &Analysis, method: u32, file: &Option<String>) -> Vec<usize> {
    profile
        .lines(Some(method))
        .filter(|it| it.file == file && it.line > 0)
        .map(|it| it.line as usize)
        .collect()
}
