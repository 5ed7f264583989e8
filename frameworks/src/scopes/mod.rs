//! Where a test or a request begins, and what is no part of either.

pub mod handlers;
pub mod one_time;
