use crate::build::{bytes, counts, seeded, written};
use pprof_profile::*;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::{fs, io};

/// Stored when the format was released. It must load for ever, and so must never be edited.
const VERSION_1: &str = include_str!("version-1.json");

fn stored() -> Profile {
    parse(VERSION_1.as_bytes()).unwrap()
}

fn refusal(content: &[u8]) -> String {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("input.json");
    fs::write(&path, content).unwrap();
    let message = load(&path).unwrap_err().to_string();
    assert!(message.contains("input.json"), "{message}");
    message
}

/// Whether `whole` has everything that `part` has, and perhaps more keys.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(part)) => part.iter().all(|(key, it)| holds(&whole[key], it)),
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| holds(a, b))
        }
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
fn the_fixed_keys_are_enough_and_unknown_keys_do_no_harm() {
    let method = json!({"class": "a.B", "name": "c", "descriptor": "()V", "calls": 3, "later": 1});
    let profile =
        parse(json!({"version": 1, "methods": [method], "more": []}).to_string().as_bytes()).unwrap();
    assert_eq!(profile.total_calls(), 3);
}

#[test]
fn the_content_tells_the_format_however_it_was_saved() {
    let windows = format!("\u{feff}\r\n{}\r\n", VERSION_1.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [bytes(&stored(), Format::JsonGz), windows.into_bytes(), utf16] {
        assert_eq!(parse(&content).unwrap(), stored());
    }
}

#[test]
fn bad_files_get_their_cause() {
    let gzipped = bytes(&stored(), Format::JsonGz);
    let (text, table) = (bytes(&stored(), Format::Text), bytes(&stored(), Format::Csv));
    let cases: [(&[u8], &str); 11] = [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (&gzipped[..gzipped.len() / 2], "truncated"),
        (br#"{"version": 2, "methods": {"all": "new"}}"#, "version 2"),
        (br#"{"version": 2}"#, "version 2"),
        (br#"{"name": "package", "version": "1.0.0"}"#, "not a pprof-jvm profile"),
        (br#"{"version": 1}"#, "not a pprof-jvm profile"),
        (br#"{"version": 1, "methods": [{"calls": -1}]}"#, "damaged"),
        (b"\xca\xfe\xba\xbe\0\0\0\x34", "not a profile"),
        (&text, "a text report"),
        (&table, "a CSV table"),
    ];
    for (content, cause) in cases {
        let message = refusal(content);
        assert!(message.contains(cause), "{message}");
    }
    for end in 1..VERSION_1.trim_end().len() {
        let cause = parse(&VERSION_1.as_bytes()[..end]).unwrap_err();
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
    save(&counts(&[]), &link).unwrap();
    assert_eq!(fs::read_to_string(&other).unwrap(), "untouched");
    assert_eq!(mode(&link), mode(&other));

    fs::write(&private, "").unwrap();
    fs::set_permissions(&private, fs::Permissions::from_mode(0o600)).unwrap();
    save(&counts(&[]), &private).unwrap();
    assert_eq!(mode(&private) & 0o777, 0o600);
}

#[test]
fn ticks_become_time_at_a_given_rate() {
    let mut profile = counts(&[("A.a", 3)]);
    assert!(ticks_to_time(&mut profile, 1).is_err());
    (profile.run.unit, profile.methods[0].self_ns) = (Unit::Ticks, 56);
    ticks_to_time(&mut profile, 3_579_545).unwrap();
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
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..4u64, Just(1 << 62)]), 1..4)
    ) {
        let mut json: Value = serde_json::from_str(VERSION_1).unwrap();
        for (place, value) in changes {
            **place.get_mut(&mut numbers(&mut json)) = value.into();
        }
        if let Ok(profile) = parse(json.to_string().as_bytes()) {
            prop_assert!(written(&profile, Format::Text).contains("shop.Cart"));
            prop_assert_eq!(written(&profile, Format::Csv).lines().count(), 1 + profile.methods.len());
            Diff::new(("a", &stored()), ("b", &profile)).unwrap().write_html(&mut io::sink()).unwrap();
            let mut merger = Merger::default();
            merger.add(profile.clone()).unwrap();
            let copies = if merger.add(profile.clone()).is_ok() { 2 } else { 1 };
            prop_assert_eq!(merger.finish().total_calls(), copies * profile.total_calls());
        }
    }
}
