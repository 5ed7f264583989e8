//! Calls on a thread whose end the JVM has already announced.

use crate::Place;
use pprof_testkit::{Jdk, agent_flag, calls, native_library, repository, run};

#[test]
fn calls_that_unchecked_probes_miss_are_reported_and_checked_probes_count_them() {
    let Some(library) = native_library(&repository("tests/command/native/farewell.c")) else { return };
    for jdk in Jdk::all() {
        for (options, is_unchecked) in [
            ("count", jdk.version >= 17 && cfg!(target_os = "linux")),
            ("graph", jdk.version >= 17 && cfg!(target_os = "linux")),
            ("graph,probe=checked", false),
        ] {
            let place = Place::new();
            let mut java = place.inside(jdk.java(), jdk);
            let output = run(java
                .arg(agent_flag(&format!("{options},file=p.json")))
                .arg("app.Farewell")
                .arg(&library));
            assert_eq!(output.assert_success().stdout, "wave\n".repeat(3));
            let profile = place.profile("p.json");
            let warns = |note: &String| note.contains("At least 3 calls") && note.contains("probe=checked");
            assert_eq!(
                (calls(&profile, "app.Farewell.wave"), profile.notes.iter().any(warns)),
                (if is_unchecked { 0 } else { 3 }, is_unchecked),
                "JDK {} {options}",
                jdk.version
            );
        }
    }
}
