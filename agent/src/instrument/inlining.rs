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
    if mode.records_lines() {
        return make_room_for_lines(&flags);
    }
    flags.adjust(
        "FreqInlineSize",
        |size| if mode.records_edges() { size * 7 / 4 } else { size + COUNTER_BYTES },
    );
    if mode.records_edges() {
        flags.adjust("MaxInlineSize", |size| size * 3 / 2);
        flags.adjust("C1InlineStackLimit", |slots| slots + 4);
    }
}

/// Line counters grow with a method. In five libraries, all that fitted the limit for hot calls still fit this one, as
/// do 95% of those that fitted the limit for other calls.
fn make_room_for_lines(flags: &Flags) {
    flags.adjust("MaxInlineSize", |size| size * 2);
    flags.adjust("FreqInlineSize", |size| size * 5 / 2);
    flags.adjust("C1InlineStackLimit", |slots| slots + 3);
}
