//! Makes the counts of lines add up over the periods.
//!
//! They are not sums of counters, and some call is between two counters at every cut. So they are worked out from all
//! that has been counted so far, and a period gets what the earlier ones have not had.

use super::builder::Builder;
use crate::probe::Probes;
use crate::record::Recording;
use crate::record::lines::{self, Counted};
use pprof_profile::{Label, Measure, Profile, What};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::{BuildHasher, RandomState};

#[derive(Default)]
pub struct PeriodLines {
    counted: Counted,
    /// The methods that were running at the last cut, and so may have more to give without having counted more.
    unsettled: FxHashSet<u32>,
    /// By a hash of what was counted, since the names would take ten times the room.
    given: FxHashMap<u64, u64>,
    hasher: RandomState,
}

impl PeriodLines {
    /// Gives the methods that ran in the period the counters of all periods.
    pub fn add_earlier(&mut self, period: &mut Recording, probes: &Probes) {
        let slots = probes.slots.read();
        self.unsettled.extend(period.counted.keys().map(|&slot| slots.owner(slot)));
        lines::add(&mut self.counted, period.counted.drain());
        period.counted.extend(self.counted.iter().filter(|it| self.unsettled.contains(&slots.owner(*it.0))));
    }

    pub(super) fn subtract_earlier(&mut self, builder: &mut Builder) {
        let mut ids = vec![0; builder.profile.methods.len()];
        builder.indexes.iter().for_each(|(&id, &index)| ids[index as usize] = id);
        let Profile { counts, code, .. } = &mut builder.profile;
        for count in counts.iter_mut().filter(|it| it.label == Label::Run && it.value > 0) {
            let (method, code) = match count.what {
                What::Method(method) if count.measure == Measure::Bytecodes => (method, None),
                What::Code(index) => (code[index as usize].method, Some(&code[index as usize])),
                _ => continue,
            };
            let key = (ids[method as usize], code.map(|it| (&it.file, it.line, &it.part)));
            let given = self.given.entry(self.hasher.hash_one(key)).or_default();
            count.value = count.value.saturating_sub(*given);
            *given += count.value;
        }
        self.unsettled = builder.ending.doubts.methods().collect();
    }
}
