//! Turns an imported profile's ticks into time.

use crate::model::{Profile, Unit, validate};

/// The error is the cause. The profile must not be used after one.
pub fn ticks_to_time(profile: &mut Profile, ticks_per_second: u64) -> Result<(), String> {
    if profile.run.unit != Unit::Ticks {
        return Err("its times are not in ticks".into());
    }
    let methods = profile.methods.iter_mut().flat_map(|it| [&mut it.self_ns, &mut it.total_ns]);
    let edges = profile.edges.iter_mut().flat_map(|it| [&mut it.callee_ns, &mut it.caller_ns]);
    let paths = profile.paths.iter_mut().map(|it| &mut it.running_ns);
    for time in methods.chain(edges).chain(paths) {
        let ns = (u128::from(*time) * 1_000_000_000).checked_div(ticks_per_second.into());
        *time = ns.and_then(|it| it.try_into().ok()).ok_or("the rate is too low")?;
    }
    profile.run.unit = Unit::Nanoseconds;
    validate::check_sums(profile)
}
