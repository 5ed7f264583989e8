//! Why some bytes are not a class file that this crate understands.

/// A fault in a class file, with its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at byte {offset}")]
pub struct Error {
    offset: usize,
    problem: &'static str,
}

impl Error {
    #[cold]
    pub(crate) fn new(offset: usize, problem: &'static str) -> Self {
        Self { offset, problem }
    }

    /// The distance of the fault from the start of the class file.
    pub fn offset(&self) -> usize {
        self.offset
    }
}
