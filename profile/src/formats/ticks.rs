//! Turns an imported profile's ticks into time.

use crate::model::{Profile, Unit};

/// The error is the cause. The profile must not be used after one.
pub fn ticks_to_time(profile: &mut Profile, ticks_per_second: u64) -> Result<(), String> {
    if profile.measures.unit != Unit::Ticks {
        return Err("its times are not in ticks".into());
    }
    let counts = profile.counts.iter_mut().filter(|it| it.measure.is_time()).map(|it| &mut it.value);
    for time in counts.chain(profile.samples.iter_mut().map(|it| &mut it.value)) {
        let ns = (u128::from(*time) * 1_000_000_000).checked_div(ticks_per_second.into());
        *time = ns.and_then(|it| it.try_into().ok()).ok_or("the rate is too low")?;
    }
    profile.measures.unit = Unit::Nanoseconds;
    profile.check_sums()
}
