//! Any bytes as a JFR chunk or in pprof's format: an error, or a profile that can be stored, read back and written.

#![no_main]

use pprof_profile::Format::{Jfr, Json, Perfetto, Pprof, Text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    // Otherwise nearly every change of length would only make a truncated chunk.
    if bytes.starts_with(b"FLR\0") && bytes.len() > 16 && bytes[7] == 0 {
        let size = (bytes.len() as u64).to_be_bytes();
        bytes[8..16].copy_from_slice(&size);
    }
    let Ok(profile) = pprof_profile::parse(&bytes) else { return };
    let mut stored = Vec::new();
    pprof_profile::write(&profile, Json, &mut stored).unwrap();
    pprof_profile::parse(&stored).unwrap();
    for format in [Text, Pprof, Perfetto, Jfr] {
        // A format may refuse a profile that lacks what it shows.
        let _ = pprof_profile::write(&profile, format, &mut std::io::sink());
    }
});
