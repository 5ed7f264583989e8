//! `ps`, `attach`, `dump`, `detach`, `hunt` and `knockout`, on JVMs that the tests start.
#![cfg(target_os = "linux")]

mod attach;
mod control;
mod counts;
mod harm;
mod hunt;
mod hunt_pools;
mod knockout;
mod platforms;
mod reach;
mod records;
mod slow;
mod target;
