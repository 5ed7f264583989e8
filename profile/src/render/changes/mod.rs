//! A comparison and the gate's judgement, for a terminal and as Markdown.

mod gate;
mod markdown;
mod scopes;
pub(super) mod sections;
mod text;
