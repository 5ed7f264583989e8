//! What people read: text, Markdown and pages.

mod answer;
mod changes;
mod growth;
pub(crate) mod html;
mod marks;
mod table;
pub(crate) mod text;
