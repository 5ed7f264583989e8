//! The native half of the probes: what runs on the program's own threads, and the memory that they write.

pub mod block;
pub mod blocks;
pub mod counter_pool;
pub mod edges;
pub mod exact;
mod holders;
pub mod ledger;
pub mod line_tables;
pub mod lost_calls;
pub mod moves;
mod parked;
mod probes;
pub mod roots;
pub mod scopes;
pub mod shim;
mod shim_classes;
pub mod slots;
pub mod stack_room;
mod super_calls;
pub mod thread_counters;
pub mod trust;
pub mod virtual_threads;

pub use probes::Probes;
