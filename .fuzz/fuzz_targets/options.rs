//! Any text as the agent's options: an error that can be shown, or options.

#![no_main]

use pprof_options::{Options, Pattern};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // `@file` would have the fuzzer open whatever path it makes up.
    if text.contains('@') {
        return;
    }
    if let Err(error) = Options::parse(text) {
        assert!(!error.to_string().is_empty());
    }
    if let Some((pattern, class)) = text.split_once(' ')
        && let Ok(pattern) = Pattern::parse(pattern)
        && pattern.matches(class, "run")
    {
        assert!(pattern.may_match_class(class));
        pattern.label_for(class);
    }
});
