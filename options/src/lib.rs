//! The agent's options, filters and control requests, shared by the agent and the command.

pub mod control;
mod error;
mod filter;
mod glob;
pub mod inspect;
mod jdk;
mod mode;
mod model;
mod parse;
mod pattern;
mod pattern_file;
mod scopes;
mod secrets;
mod syntax;
mod values;

pub use error::{Error, nearest};
pub use filter::{ClassFilter, Filter, Loaders, Verdict};
pub use glob::glob_matches;
pub use jdk::{Loader, is_jdk_class, names_jdk};
pub use mode::Mode;
pub use model::*;
pub use pattern::{MethodName, Pattern};
pub use scopes::Scopes;
pub use secrets::{is_secret, mask_arguments, mask_java_command, mask_text};
pub use syntax::{escape, expand_file, time_in_utc};
pub use values::{Alloc, parse_duration, parse_slots};
