use crate::build::{bytes, counts, seeded, written};
use crate::build::{compared, parsed};
use crate::detailed::{self, EVERY_KEY};
use pprof_profile::*;
use pprof_testkit::stored::{self, PathTime, Profile, derive_times, tables};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::{fs, io};

/// Stored when the format was released. It must load for ever, and so must never be edited.
const VERSION_1: &str = include_str!("version-1.json");

fn stored() -> Profile {
    parsed(VERSION_1.as_bytes()).unwrap()
}

fn refusal(content: &[u8]) -> String {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("input.json");
    fs::write(&path, content).unwrap();
    let message = load(&path).unwrap_err().to_string();
    assert!(message.contains("input.json"), "{message}");
    message
}

/// Whether `whole` has everything that `part` has, and perhaps more keys. One that is 0 or false may be absent.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(part)) => part.iter().all(|(key, it)| holds(&whole[key], it)),
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| holds(a, b))
        }
        (Value::Null, _) => part.is_null() || *part == 0 || *part == false,
        _ => whole == part,
    }
}

#[test]
fn a_version_1_profile_keeps_its_meaning() {
    let profile = stored();
    assert_eq!(profile.nodes[1], Node { parent: Some(0), method: 1 });
    assert_eq!(
        profile.paths[0],
        PathTime { thread: 0, node: 1, running_ns: 30_000_000, waiting_ns: 5_000_000, samples: 30 }
    );
    let slice = profile.timeline.as_ref().unwrap().tracks[0].slices[1];
    assert_eq!(slice, Slice { start_ns: 31_000_000, duration_ns: 5_000_000, node: 1, waiting: true });
    assert_eq!(profile.methods[1].durations.as_ref().unwrap().percentile(0.5), Some(11_272_192));
    let again = serde_json::from_str(&written(&profile, Format::Json)).unwrap();
    assert!(holds(&again, &serde_json::from_str(VERSION_1).unwrap()), "{again}");
}

#[test]
fn the_later_keys_are_stored_and_derived_as_the_example_has_them() {
    let mut profile = detailed::stored();
    let again = serde_json::from_str(&written(&profile, Format::Json)).unwrap();
    assert!(holds(&again, &serde_json::from_str(EVERY_KEY).unwrap()), "{again}");
    derive_times(&mut profile);
    assert_eq!((profile.methods, profile.scopes), (detailed::stored().methods, detailed::stored().scopes));
}

#[test]
fn the_fixed_keys_are_enough_and_unknown_keys_do_no_harm() {
    let method = json!({"class": "a.B", "name": "c", "descriptor": "()V", "calls": 3, "later": 1});
    let profile =
        parsed(json!({"version": 1, "methods": [method], "more": []}).to_string().as_bytes()).unwrap();
    assert_eq!(stored::total_calls(&profile), 3);
}

#[test]
fn the_content_tells_the_format_however_it_was_saved() {
    let windows = format!("\u{feff}\r\n{}\r\n", VERSION_1.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [bytes(&stored(), Format::JsonGz), windows.into_bytes(), utf16] {
        assert_eq!(parsed(&content).unwrap(), stored());
    }
}

#[test]
fn bad_files_get_their_cause() {
    let gzipped = bytes(&stored(), Format::JsonGz);
    let (text, table) = (bytes(&stored(), Format::Text), bytes(&stored(), Format::Csv));
    let cases: [(&[u8], &str); 12] = [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (&gzipped[..gzipped.len() / 2], "truncated"),
        (br#"{"version": 2, "methods": {"all": "new"}}"#, "version 2"),
        (br#"{"version": 2}"#, "version 2"),
        (br#"{"name": "package", "version": "1.0.0"}"#, "not a pprof-jvm profile"),
        (br#"{"version": 1}"#, "not a pprof-jvm profile"),
        (br#"{"version": 1, "methods": [{"calls": -1}]}"#, "damaged"),
        (b"\xca\xfe\xba\xbe\0\0\0\x34", "not a profile"),
        (b"{\0}\0", "UTF-16 without a byte-order mark"),
        (&text, "a text report"),
        (&table, "a CSV table"),
    ];
    for (content, cause) in cases {
        let message = refusal(content);
        assert!(message.contains(cause), "{message}");
    }
    for end in 1..VERSION_1.trim_end().len() {
        let cause = parsed(&VERSION_1.as_bytes()[..end]).unwrap_err();
        assert!(cause.contains("truncated"), "cut at {end}: {cause}");
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    assert!(load(file.path()).unwrap_err().to_string().contains("1 GiB"));
}

#[test]
fn a_small_file_that_would_swell_is_refused() {
    let json = |list: &str| format!(r#"{{"version":1,"methods":[{list}]}}"#);
    let chain: String = (0..100_000).map(|parent| format!(",[{parent},0]")).collect();
    let paths: String = (0..25_000).map(|_| ",[0,99999,1,0,1]").collect();
    let deep = |chain: &str, paths: &str| {
        format!(
            r#"{{"version":1,"methods":[{{}}],"threads":[{{}}],"nodes":[[null,0]{chain}],"paths":[{paths}]}}"#
        )
    };
    for (text, limit) in [
        (json(&"{},".repeat(1_000_002)), "1,000,000 methods"),
        (
            json(&format!(
                r#"["a","b","c","probed",0,false,0,0,0,0,0,0,null,null,0,false,[{}"#,
                "[],".repeat(1_000_002)
            )),
            "1,000,000",
        ),
        (deep(&chain, ""), "100,000 frames in one stack"),
        (deep(chain.rsplit_once(",[").unwrap().0, &paths[1..]), "frames in all its stacks"),
        ("a;".repeat(100_001) + " 1", "100,000 frames in one stack"),
    ] {
        let cause = parsed(text.as_bytes()).unwrap_err();
        assert!(cause.contains(limit), "{cause}");
    }
    assert!(parsed(&vec![0x80; 1 << 20]).unwrap_err().contains("not UTF-8 text"));
}

#[test]
#[ignore = "slow"]
fn every_list_and_reader_has_a_limit() {
    let numbered = |count: u32, line: fn(u32) -> String| (0..count).map(line).collect::<String>();
    for (text, limit) in [
        (format!(r#"{{"version":1,"methods":[{{"sites":[{}"#, "{},".repeat(9_000_000)), "1 GiB of memory"),
        (format!(r#"{{"version":1,"notes":[{}"#, r#""","#.repeat(9_000_000)), "1 GiB of memory"),
        (numbered(1_000_001, |it| format!("f{it} 1\n")), "1,000,000 methods"),
        (numbered(50, |it| format!("f{it};{} 1\n", "a;".repeat(90_000))), "4,000,000 call paths"),
        ("------------------\n".to_owned() + &numbered(1_000_001, |it| format!("1 f{it}\n")), "methods"),
        ("------------------\n".to_owned() + &"1 f\n".repeat(4_000_001), "a caller and a callee"),
    ] {
        let cause = parsed(text.as_bytes()).unwrap_err();
        assert!(cause.contains(limit), "{cause}");
    }
}

#[test]
#[ignore = "slow"]
fn whatever_we_write_we_read() {
    let directory = tempfile::tempdir().unwrap();
    let method = |it| pprof_profile::Method {
        class: format!("script.Rule{it}"),
        name: "run".into(),
        ..Default::default()
    };
    let mut suite = tables(&counts(&[]));
    suite.methods = (0..1_100_000).map(method).collect();
    for scope in 0..6_000 {
        let label = suite.add_scope(
            pprof_profile::Scope { name: format!("test{scope}"), is_test: true, ..Default::default() },
            1,
            0,
        );
        let count = |it| Count { label, what: What::Method(it), measure: Measure::Calls, value: 1 };
        suite.counts.extend((0..6_000).map(count));
    }
    suite.join_rows();
    for name in ["suite.json", "suite.json.gz", "suite.counts"] {
        let path = directory.path().join(name);
        save(&suite, &path).unwrap();
        assert_eq!(load(&path).unwrap().counts_of(Label::Scope(5_999)).len(), 6_002, "{name}");
    }
    assert!(fs::metadata(directory.path().join("suite.counts")).unwrap().len() > 1 << 30);
}

#[test]
fn every_later_index_and_sum_is_checked() {
    let indexes = ["/places/1/0", "/places/0/1", "/scopes/0/calls/0/0", "/scopes/0/bytecodes/0/0"];
    let in_times = ["/place_times/0/0", "/place_times/0/1", "/place_times/0/2", "/place_times/0/3"];
    let sums = [
        "/methods/0/bytecodes",
        "/methods/0/lines/0/count",
        "/methods/0/sites/0/count",
        "/methods/0/loops/0/iterations",
        "/place_times/0/4",
        "/place_times/0/5",
        "/scopes/0/entries",
        "/scopes/0/slowest/0/times/0/3",
        "/jvms/0/calls",
    ];
    let in_entries =
        ["/scopes/0/slowest/0/calls/0/0", "/scopes/0/slowest/0/times/0/0", "/scopes/0/slowest/0/times/0/1"];
    let indexes = indexes.into_iter().chain(in_times).chain(in_entries).map(|pointer| (pointer, 99));
    for (pointer, value) in indexes
        .chain(sums.map(|it| (it, u64::MAX)))
        .chain([("/places/1/1", 0), ("/scopes/0/durations/first_bucket", 65_535)])
    {
        let mut profile: Value = serde_json::from_str(EVERY_KEY).unwrap();
        *profile.pointer_mut(pointer).unwrap() = value.into();
        assert!(refusal(profile.to_string().as_bytes()).contains("damaged"), "{pointer}");
    }
}

#[test]
fn every_index_and_sum_is_checked() {
    for (pointer, value) in [
        ("/nodes/1/0", 1),
        ("/nodes/0/1", 9),
        ("/paths/0/0", 9),
        ("/paths/0/1", 9),
        ("/edges/1/caller", 9),
        ("/edges/0/callee", 9),
        ("/threads/0/calls/0/0", 9),
        ("/timeline/tracks/0/slices/0/2", 9),
        ("/timeline/tracks/0/slices/0/0", u64::MAX),
        ("/methods/1/durations/first_bucket", 65_535),
        ("/methods/0/calls", u64::MAX),
        ("/paths/0/2", u64::MAX),
    ] {
        let mut profile: Value = serde_json::from_str(VERSION_1).unwrap();
        *profile.pointer_mut(pointer).unwrap() = value.into();
        assert!(refusal(profile.to_string().as_bytes()).contains("damaged"), "{pointer}");
    }
}

#[test]
fn an_existing_file_survives_a_failed_write() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.txt");
    fs::write(&path, "earlier").unwrap();
    let failure =
        save_with(&path, |out| out.write_all(&[0; 1 << 20]).and(Err(io::ErrorKind::StorageFull.into())));
    assert!(failure.unwrap_err().to_string().contains("out.txt"));
    check_writable(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[test]
fn unwritable_places_are_found_beforehand() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("dir.txt")).unwrap();
    for (name, cause) in [("no/out.txt", "does not exist"), ("dir.txt", "directory"), ("out.jsn", ".json?")] {
        let message = check_writable(&directory.path().join(name)).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn permissions_are_ordinary_and_links_are_not_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let [other, link, private] = ["other", "link.txt", "private.txt"].map(|it| directory.path().join(it));
    let mode = |path| fs::symlink_metadata(path).unwrap().permissions().mode();
    fs::write(&other, "untouched").unwrap();
    symlink(&other, &link).unwrap();
    save(&tables(&counts(&[])), &link).unwrap();
    assert_eq!(fs::read_to_string(&other).unwrap(), "untouched");
    assert_eq!(mode(&link), mode(&other));

    fs::write(&private, "").unwrap();
    fs::set_permissions(&private, fs::Permissions::from_mode(0o600)).unwrap();
    save(&tables(&counts(&[])), &private).unwrap();
    assert_eq!(mode(&private) & 0o777, 0o600);
}

#[test]
fn ticks_become_time_at_a_given_rate() {
    assert!(ticks_to_time(&mut tables(&stored()), 1).is_err());
    let mut profile = parse(b"a 0.000056").unwrap();
    ticks_to_time(&mut profile, 3_579_545).unwrap();
    let profile = Profile::from(&profile);
    assert_eq!((profile.run.unit, profile.methods[0].self_ns), (Unit::Nanoseconds, 15_644));
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_loads_can_be_written_merged_and_compared(
        text in prop::sample::select(&[VERSION_1, EVERY_KEY][..]),
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..4u64, Just(1 << 62)]), 1..4)
    ) {
        let mut json: Value = serde_json::from_str(text).unwrap();
        for (place, value) in changes {
            **place.get_mut(&mut numbers(&mut json)) = value.into();
        }
        if let Ok(profile) = parsed(json.to_string().as_bytes()) {
            prop_assert!(written(&profile, Format::Text).contains("shop.Cart"));
            prop_assert_eq!(written(&profile, Format::Csv).lines().count(), 1 + profile.methods.len());
            let view = View { idle: true, ..detailed::with_source() };
            for format in [Format::Pprof, Format::Callgrind, Format::Collapsed] {
                write_as(&tables(&profile), format, &view, &mut io::sink()).unwrap();
            }
            write_annotated(&Analysis::of(&tables(&profile)), &[0, 1], &view, &mut io::sink()).unwrap();
            compared(("a", &stored()), ("b", &profile)).write_html(&mut io::sink()).unwrap();
            let mut merger = Merger::default();
            merger.add(tables(&profile)).unwrap();
            let copies = if merger.add(tables(&profile)).is_ok() { 2 } else { 1 };
            prop_assert_eq!(stored::total_calls(&(&merger.finish()).into()), copies * stored::total_calls(&profile));
        }
    }
}
