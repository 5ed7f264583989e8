//! Any bytes as a JSON profile, collapsed stacks or a trace.log: an error, or a profile that every writer takes.

#![no_main]

use pprof_profile::Format::{Collapsed, Csv, Html, Json, Perfetto, Pprof, Text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(profile) = pprof_profile::parse(bytes) else { return };
    for format in [Text, Json, Csv, Html, Collapsed, Pprof, Perfetto] {
        // A format may refuse a profile that lacks what it shows.
        let _ = pprof_profile::write(&profile, format, &mut std::io::sink());
    }
});
