//! Where a regression starts: the method whose own calls did not grow while those below it did.

use super::rule::changes;
use crate::analysis::baseline::{Counts, Part, shown};
use crate::analysis::callers::{Callers, is_jdk};
use crate::model::names::readable_name;
use crate::model::{Label, Measure, Profile, What};
use pprof_frameworks::generated::stable_name;
use pprof_options::MethodName;
use rustc_hash::FxHashMap;

pub(crate) struct Cause {
    pub method: String,
    pub calls: u64,
    pub position: Option<String>,
    /// What it calls there. `None` if the new work is in its own code.
    pub callee: Option<String>,
}

/// `profile` is the later one, and `counts` are its own. Without its sites or edges, only a method whose own code
/// does more can be named.
pub(super) fn find(
    profile: &Profile,
    callers: &Callers,
    counts: &Counts,
    scope: &str,
    parts: [&Part; 2],
    measure: Measure,
) -> Option<Cause> {
    let steady_calls = |key: &MethodName| {
        let [before, after] = parts.map(|it| it.methods.get(key).map(|tally| tally.calls));
        after.filter(|_| after <= before && !is_jdk(&key.class))
    };
    let in_own_code = |key: &MethodName| {
        Some(Cause { method: shown(key), calls: steady_calls(key)?, position: None, callee: None })
    };
    let present = present(profile, scope, measure);
    let key = |index: u32| counts.key(&profile.methods[index as usize]);
    let above = |grown: &MethodName| {
        let members = present.iter().filter(|&(&index, _)| key(index).as_ref() == Some(grown));
        let (&start, _) = members.max_by_key(|&(index, count)| (count, index))?;
        let is_steady = |index| key(index).is_some_and(|it| steady_calls(&it).is_some());
        let call = *callers.climb(start, |index| present.contains_key(&index), is_steady).first()?;
        let (caller, callee) = (key(call.caller)?, &profile.methods[call.callee as usize]);
        let callee = Some(readable_name(&callee.class, &callee.name, &callee.descriptor));
        Some(Cause { position: call.position(profile), callee, ..in_own_code(&caller)? })
    };

    const TRIED: usize = 5;
    let grown = |measure: Measure| changes(measure, parts).into_iter().filter(|it| it.gain() > 0);
    let mut gains: Vec<_> = grown(measure).collect();
    // More calls in the JDK follow from more calls in the program, if there are any.
    gains.sort_by_key(|it| measure == Measure::Calls && is_jdk(&it.method.class));
    let found = gains.iter().take(TRIED).find_map(|it| in_own_code(it.method).or_else(|| above(it.method)));
    found.or_else(|| grown(Measure::Bytecodes).find_map(|it| in_own_code(it.method)))
}

/// The methods that ran in the scope, by index, with their counts.
fn present(profile: &Profile, scope: &str, measure: Measure) -> FxHashMap<u32, u64> {
    let named = (0..).zip(&profile.scopes).filter(|(_, it)| stable_name(&it.name) == scope);
    let labels =
        named.map(|(index, _)| Label::Scope(index)).chain(profile.scopes.is_empty().then_some(Label::Run));
    // A method's bytecodes follow its calls, and so replace them.
    let counts = labels
        .flat_map(|label| profile.counts_of(label))
        .filter(|it| [Measure::Calls, measure].contains(&it.measure));
    counts
        .filter_map(|it| if let What::Method(method) = it.what { Some((method, it.value)) } else { None })
        .collect()
}
