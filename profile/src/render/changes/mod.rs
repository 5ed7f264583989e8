//! A comparison and the gate's judgement, for a terminal and as Markdown.

mod conclusion;
mod gate;
mod markdown;
mod scopes;
pub(super) mod sections;
mod text;

use crate::model::units::{format_percent, three_digits};

/// Makes a name from the program safe for the medium.
type Quote = fn(&str) -> String;

/// ` (+12.0%)`, ` (×4.00)`, ` (÷4.00)`
fn growth([before, after]: [u64; 2]) -> String {
    let (less, more) = (before.min(after), before.max(after));
    let [times, sign] = if after > before { ['×', '+'] } else { ['÷', '-'] };
    match less {
        0 => String::new(),
        _ if more / less >= 2 => format!(" ({times}{})", three_digits(more as f64 / less as f64)),
        _ => format!(" ({sign}{})", format_percent(more - less, before)),
    }
}
