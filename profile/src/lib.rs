//! The one profile model, its readers and its writers. Knows nothing of the JVM.

// Each imports only those after it.
mod files;

mod render;

mod formats;

mod ops;

mod analysis;

mod model;

pub use analysis::edges::{Edge, edges};
pub use analysis::excludes::{Exclude, Suggestion, suggest_excludes, suggest_excludes_for};
pub use analysis::findings::{Finding, FindingKind, findings};
pub use analysis::lookup::find_method;
pub use analysis::own::{MyCode, OwnCode};
pub use analysis::source::{ClassFiles, Listing, Sources, check_source};
pub use analysis::waits::{Held, classify_wait};
pub use analysis::{Analysis, Figures, GroupBy, Key, Row, Selection, View, rollup};
pub use files::format::{Format, write, write_as};
pub use files::load::{load, load_differential, parse};
pub use files::periods::PeriodFiles;
pub use files::save::{Saved, check_creatable, check_writable, save, save_as, save_with};
pub use formats::json::stored;
pub use formats::ticks::ticks_to_time;
pub use model::names::{readable_name, readable_names, terminal_safe};
pub use model::units::{format_bytes, format_count, format_duration, format_percent, format_time};
pub use model::*;
pub use ops::diff::{Change, CodeChange, Diff, Trend};
pub use ops::gate::{CallLimit, Gate, Judgement, OUTDATED, Rule};
pub use ops::growth::{Growth, Order};
pub use ops::merge::{MergeError, Merger};
pub use ops::query::{Answer, Question, SortKey};
pub use render::text::{summary, write_annotated, write_slowest, write_tree};
