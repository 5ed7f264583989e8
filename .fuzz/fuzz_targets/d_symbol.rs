//! Any word as a symbol in a trace.log: it gets a name of bounded length.

#![no_main]

libfuzzer_sys::fuzz_target!(|symbol: &str| {
    if symbol.contains(char::is_whitespace) {
        return;
    }
    let profile = pprof_profile::parse(format!("------------------\n_D{symbol} 1 1 1\n").as_bytes()).unwrap();
    let name = &pprof_profile::readable_names(&profile.methods)[0];
    assert!(!name.is_empty() && name.len() <= 2000 * (symbol.len() + 2));
});
