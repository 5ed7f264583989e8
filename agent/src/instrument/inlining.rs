//! Keeps the JIT inlining what it would without probes.

use crate::jvm::flags::Flags;
use pprof_options::Mode;

/// HotSpot inlines by size, so its limits grow by what probes add. Only hot calls get room for a whole frame: the
/// limits hold for the JDK's methods too, and more inlining costs more in compiling than it saves.
pub fn make_room_for_probes(mode: Mode) {
    const COUNTER_BYTES: i32 = 6;
    let Some(flags) = Flags::find().filter(|_| mode.records_calls()) else { return };
    for name in ["MaxInlineSize", "C1MaxInlineSize", "MaxTrivialSize", "C1MaxTrivialSize"] {
        flags.adjust(name, |size| size + COUNTER_BYTES);
    }
    if mode.records_edges() || mode.records_lines() {
        // With line counters, 99% of five libraries' methods that fitted the limit for hot calls still fit, and 90% of
        // those that fitted the other.
        flags.adjust("FreqInlineSize", |size| size * 7 / 4);
        flags.adjust("MaxInlineSize", |size| size * 3 / 2);
        flags.adjust("C1InlineStackLimit", |slots| slots + 4);
    } else {
        flags.adjust("FreqInlineSize", |size| size + COUNTER_BYTES);
    }
}
