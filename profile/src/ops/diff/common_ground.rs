//! What two tools both record. The JDK's recordings lack the JVM's own threads and the short waits, and ours have both.

use crate::model::{Kind, Measure, Profile};
use std::borrow::Cow;

pub(super) const NOTE: &str =
    "Different tools recorded these, which by itself changes the times. The JVM's own threads are left out.";

pub(super) fn tools_differ(pair: [&Profile; 2]) -> bool {
    pair.iter().all(|it| it.measures.has_states) && pair[0].run.imported_from != pair[1].run.imported_from
}

pub(super) fn of(pair: [&Profile; 2]) -> [Cow<'_, Profile>; 2] {
    if !tools_differ(pair) {
        return pair.map(Cow::Borrowed);
    }
    let has_like_waits = pair[0].run.waiting_at_least == pair[1].run.waiting_at_least;
    pair.map(|whole| {
        let mut profile = whole.clone();
        profile.measures.recorded.set(&[Measure::Waiting], whole.has(Measure::Waiting) && has_like_waits);
        let is_jvms = |frame| {
            let row = whole.method_at(frame);
            row.kind == Kind::Jvm && !row.class.ends_with(" stack") && row.class != "JDK"
        };
        profile.samples.retain(|it| !is_jvms(it.frame) && (has_like_waits || it.measure != Measure::Waiting));
        Cow::Owned(profile)
    })
}
