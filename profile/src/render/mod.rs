//! What people read: text, Markdown and pages.

pub(crate) mod html;
pub(crate) mod text;
