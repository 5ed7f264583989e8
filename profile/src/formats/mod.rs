//! What programs read and write.

pub(crate) mod callgrind;
pub(crate) mod collapsed;
mod columns;
pub(crate) mod counts;
pub(crate) mod csv;
mod folding;
pub(crate) mod import;
pub(crate) mod jfr;
pub(crate) mod json;
pub(crate) mod lcov;
pub(crate) mod perfetto;
pub(crate) mod pprof;
pub(crate) mod ticks;
pub(crate) mod trace_log;
