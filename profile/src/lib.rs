//! The one profile model, its readers and its writers. Knows nothing of the JVM.

mod compact;
mod csv_table;
mod derive;
mod diff;
mod error;
mod figures;
mod format;
mod generated;
mod histogram;
mod html;
mod json;
mod load;
mod merge;
mod model;
mod names;
mod save;
mod suggest;
mod text;
mod ticks;
mod validate;

pub use derive::derive_times;
pub use diff::{CallLimit, Diff, Verdict};
pub use error::Error;
pub use figures::{format_count, format_duration, format_percent, format_time};
pub use format::{Format, write};
pub use histogram::Histogram;
pub use load::{load, parse};
pub use merge::{MergeError, Merger};
pub use model::*;
pub use names::{readable_name, readable_names, terminal_safe};
pub use save::{check_writable, save, save_with};
pub use suggest::{Exclude, Suggestion, suggest_excludes};
pub use text::summary;
pub use ticks::ticks_to_time;
