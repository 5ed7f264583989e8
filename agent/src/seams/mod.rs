//! Seams: the methods of others' code where a request, a test, a task or a statement begins. Their hooks count nothing.

mod hook;
mod jdbc;
mod one_time;
mod requests;
mod suspensions;
mod table;
mod tasks;
mod test_engines;
mod test_names;

pub use hook::Call;
pub use table::Seams;
