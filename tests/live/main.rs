//! `ps`, `attach`, `dump`, `hunt` and `knockout`, on JVMs that the tests start.
#![cfg(target_os = "linux")]

mod attach;
mod hunt;
mod knockout;
mod reach;
mod slow;
mod target;
