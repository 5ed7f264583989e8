//! Classes that come and go keep their calls, in a bounded number of rows.

use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, agent_flag, calls, has_note, load_profile, repository, run};

const CLASSES: u64 = 9000;

fn generate(options: &str, scenario: &str) -> Profile {
    let (jdk, directory) = (Jdk::usual(), tempfile::tempdir().unwrap());
    let sources = ["tests/memory/Grow.java", "testapps/support/BytesLoader.java"].map(repository);
    let mut java = jdk.java();
    java.current_dir(&directory).arg(agent_flag(&format!("{options},file=p.json")));
    java.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp"]).arg(jdk.compile(&sources, &[]));
    run(java.args(["Grow", scenario, &CLASSES.to_string()])).assert_success();
    load_profile(directory.path().join("p.json"))
}

#[test]
fn one_off_classes_share_their_familys_rows_and_no_call_is_lost() {
    for (options, scenario, family) in [
        ("graph", "classes", "Grow$G*"),
        ("lines,scope=tests", "classes", "Grow$G*"),
        ("count", "lettered", "*"),
    ] {
        let profile = generate(options, scenario);
        assert!(has_note(&profile, &format!("Classes named {family} came")), "{:?}", profile.notes);
        let rows = || profile.methods.iter().filter(|it| it.name == "work");
        assert_eq!(rows().map(|it| it.calls).sum::<u64>(), CLASSES);
        assert!(calls(&profile, &format!("{family}.work")) > CLASSES / 2, "{} rows", rows().count());
        assert!(rows().all(|it| !it.calls_at_least && (it.class != family || it.bytecodes.is_none())));
    }
}

#[test]
fn classes_that_stay_loaded_keep_their_own_rows() {
    let profile = generate("count", "kept");
    assert_eq!(
        profile.methods.iter().filter(|it| it.name == "work" && it.calls == 1).count() as u64,
        CLASSES
    );
}
