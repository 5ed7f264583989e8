//! Finds the source of a profile's methods.

mod index;
mod text;

use crate::model::{Error, Method, Profile};
use index::{Entry, Index};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use text::Text;

/// The part of one file that a method's lines lie in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// As in [`crate::model::Line::file`].
    pub file: Option<String>,
    /// Where the file was found, for the reader.
    pub path: String,
    pub first_line: u32,
    /// Not escaped for any medium.
    pub text: Vec<String>,
    /// A sentence that says why the file does not fit the class.
    pub warning: Option<String>,
}

pub struct Sources {
    index: Index,
    /// By the path that is shown.
    texts: RefCell<FxHashMap<String, Option<Rc<Text>>>>,
}

/// Finds out now whether `root` can be one of [`crate::analysis::view::View::sources`].
pub fn check_source(root: &Path) -> Result<(), Error> {
    let opened = if root.is_dir() { root.read_dir().map(drop) } else { index::open_jar(root).map(drop) };
    opened.map_err(|error| Error::read(root, error))
}

impl Sources {
    /// Looks in `roots`, which are directories and source jars, and then under the working directory.
    pub fn new(profile: &Profile, roots: &[PathBuf]) -> Self {
        let paths = profile.methods.iter().flat_map(|method| {
            method.lines.chunk_by(|a, b| a.file == b.file).map(|lines| method.source_path(&lines[0].file))
        });
        Self { index: Index::new(roots, &paths.collect::<FxHashSet<_>>()), texts: RefCell::default() }
    }

    /// One for each file that has lines of the method and was found.
    pub fn listings(&self, method: &Method) -> Vec<Listing> {
        let files = method.lines.chunk_by(|a, b| a.file == b.file);
        files.filter_map(|lines| self.listing(method, &lines[0].file)).collect()
    }

    /// The file's whole path, if it was found outside a jar.
    pub(crate) fn on_disk(&self, method: &Method, file: &Option<String>) -> Option<String> {
        let found = self.find(method, file, Entry::is_on_disk)?;
        Some(std::path::absolute(&found.entry.path).ok()?.to_string_lossy().into_owned())
    }

    /// Where the file is, or else its path from a root of sources. `None` for a row without source.
    pub(crate) fn path(&self, method: &Method, file: &Option<String>) -> Option<String> {
        let has_source = method.source_file.is_some() || !method.lines.is_empty();
        has_source.then(|| self.on_disk(method, file).unwrap_or_else(|| method.source_path(file)))
    }

    fn listing(&self, method: &Method, file: &Option<String>) -> Option<Listing> {
        let Found { entry, text, misfit } = self.find(method, file, |_| true)?;
        let extent = text.extent(method, &known_lines(method, file));
        let path = self.index.shown(entry);
        Some(Listing {
            file: file.clone(),
            first_line: *extent.start() as u32,
            text: text.lines.get(extent.start() - 1..*extent.end()).unwrap_or_default().to_vec(),
            warning: misfit.map(|why| format!("{path} is not the source that was compiled: {why}.")),
            path,
        })
    }

    /// The first file of the right name and package that fits the method, or else the first that does not.
    fn find(&self, method: &Method, file: &Option<String>, may_be: fn(&Entry) -> bool) -> Option<Found<'_>> {
        let known = Some(known_lines(method, file)).filter(|it| !it.is_empty())?;
        let path = method.source_path(file);
        let package = path.rsplit_once('/').map_or("", |(package, _)| package);
        let candidates = self.index.candidates(&path).iter().filter(|it| may_be(it)).filter_map(|entry| {
            let lies_in_package = !package.is_empty() && entry.path.ends_with(&path);
            let text = self.text(entry).filter(|text| lies_in_package || text.package == package)?;
            Some(Found { entry, misfit: text.misfit(method, &known), text })
        });
        candidates.min_by_key(|found| found.misfit.is_some())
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

fn known_lines(method: &Method, file: &Option<String>) -> Vec<usize> {
    method.lines.iter().filter(|it| it.file == *file && it.line > 0).map(|it| it.line as usize).collect()
}
