//! Makes the counts of lines add up over the periods.
//!
//! They are not sums of counters, and some call is between two counters at every cut. So they are worked out from all
//! that has been counted so far, and a period gets what the earlier ones have not had.

use super::builder::Builder;
use super::proved_calls::Returns;
use crate::probe::Probes;
use crate::record::Recording;
use crate::record::lines::{self, Counted};
use pprof_profile::{Code, Label, Measure, Profile, What};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::{BuildHasher, RandomState};

#[derive(Default)]
pub struct PeriodLines {
    counted: Counted,
    /// The methods that were running at the last cut, and so may have more to give without having counted more.
    unsettled: FxHashSet<u32>,
    /// By a hash of what was counted, since the names would take ten times the room.
    given: FxHashMap<u64, u64>,
    /// By method, the calls that the last cut left to this period, though their callees may have been counted.
    in_doubt: Counted,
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

    pub(super) fn subtract_earlier(&mut self, builder: &mut Builder, returns: &mut [Returns]) {
        let mut ids = vec![0; builder.profile.methods.len()];
        builder.indexes.iter().for_each(|(&id, &index)| ids[index as usize] = id);
        let Profile { counts, code, .. } = &mut builder.profile;
        let mut subtract = |value: &mut u64, method: u32, code: Option<&Code>, is_of_returns: bool| {
            let key = (ids[method as usize], code.map(|it| (&it.file, it.line, &it.part)), is_of_returns);
            let given = self.given.entry(self.hasher.hash_one(key)).or_default();
            *value = value.saturating_sub(*given);
            *given += *value;
        };
        let earlier = std::mem::take(&mut self.in_doubt);
        for Returns { site, count, in_doubt, .. } in returns {
            let (code, id) = (&code[*site as usize], ids[code[*site as usize].method as usize]);
            subtract(count, code.method, Some(code), true);
            self.in_doubt.extend((*in_doubt > 0).then_some((id, *in_doubt)));
            *in_doubt += earlier.get(&id).unwrap_or(&0);
        }
        for count in counts.iter_mut().filter(|it| it.label == Label::Run && it.value > 0) {
            let (method, code) = match count.what {
                What::Method(method) if count.measure == Measure::Bytecodes => (method, None),
                What::Code(index) => (code[index as usize].method, Some(&code[index as usize])),
                _ => continue,
            };
            subtract(&mut count.value, method, code, false);
        }
        self.unsettled = builder.ending.doubts.methods().collect();
    }
}
