//! The targets of all sites. Their classes, names and descriptors recur, so each is stored once.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

/// The numbers of the three parts of a target's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target([u32; 3]);

/// Numbers texts. They share one buffer, since a large program has some 100,000.
#[derive(Default)]
pub struct TargetNames {
    text: String,
    ends: Vec<usize>,
    /// By hash, or if that is taken the next free one.
    numbers: FxHashMap<u32, u32>,
}

impl TargetNames {
    pub fn target(&mut self, parts: [&str; 3]) -> Target {
        Target(parts.map(|part| self.number(part)))
    }

    pub fn name(&self, target: Target) -> String {
        target.0.map(|number| self.part(number)).concat()
    }

    /// The empty text is 0.
    fn number(&mut self, part: &str) -> u32 {
        if part.is_empty() {
            return 0;
        }
        let mut hash = FxBuildHasher.hash_one(part) as u32;
        loop {
            let known = match self.numbers.entry(hash) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(place) => {
                    self.text.push_str(part);
                    self.ends.push(self.text.len());
                    return *place.insert(self.ends.len() as u32);
                }
            };
            if self.part(known) == part {
                return known;
            }
            hash = hash.wrapping_add(1);
        }
    }

    fn part(&self, number: u32) -> &str {
        let end = |number: u32| number.checked_sub(1).map_or(0, |index| self.ends[index as usize]);
        &self.text[end(number.saturating_sub(1))..end(number)]
    }
}
