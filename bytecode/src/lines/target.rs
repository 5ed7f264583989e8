//! What a site calls, allocates, throws or catches.

use std::fmt;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::Symbol;

/// A type, or a method's class, name and descriptor. These recur, so each is stored once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target([u32; 3]);

/// A symbol's highest bits are seldom 0, and small numbers pack into fewer bytes.
const SHARD_BITS: u32 = symbol_table::DEFAULT_N_SHARDS.ilog2();

impl Target {
    pub(super) fn of_type(name: &str) -> Self {
        Self([number(name), 0, 0])
    }

    pub(super) fn of_method(parts: [&str; 3]) -> Self {
        Self(parts.map(number))
    }
}

fn number(text: &str) -> u32 {
    NonZeroU32::from(Symbol::new(text)).get().rotate_left(SHARD_BITS)
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.map(|it| NonZeroU32::new(it.rotate_right(SHARD_BITS)).map(Symbol::from)) {
            [Some(class), Some(name), Some(descriptor)] => write!(out, "{class}.{name}{descriptor}"),
            [name, ..] => out.write_str(name.map_or("", |it| it.as_str())),
        }
    }
}
