//! A profile with every key that the format has gained, and the source that it is of.

use crate::build::parsed;
use pprof_profile::View;
use pprof_testkit::repository;
use pprof_testkit::stored::Profile;

pub const EVERY_KEY: &str = include_str!("every-key.json");

pub fn stored() -> Profile {
    parsed(EVERY_KEY.as_bytes()).unwrap()
}

pub fn with_source() -> View {
    View { sources: vec![repository("profile/tests/profiles/source")], ..View::default() }
}
