//! Other tools' formats: read from real files, and written for their real readers.

#[allow(dead_code, reason = "shared with the tests of our own formats")]
#[path = "../profiles/build.rs"]
mod build;
mod collapsed;
mod damage;
#[path = "../profiles/detailed.rs"]
mod detailed;
mod jfr_read;
mod jfr_write;
mod lines;
mod pprof_read;
#[allow(dead_code, reason = "as above")]
#[path = "../profiles/story.rs"]
mod story;
mod trace_log;
mod viewers;

use pprof_profile::readable_names;
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{Method, Profile};

fn method<'a>(profile: &'a Profile, name: &str) -> &'a Method {
    let names = readable_names(&tables(profile).methods);
    &profile.methods
        [names.iter().position(|it| it == name).unwrap_or_else(|| panic!("no {name} in {names:?}"))]
}
