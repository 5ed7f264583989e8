//! The stored profile.

mod census;
mod read;
pub mod stored;
mod validate;
mod write;

use crate::analysis::Analysis;
use crate::model::Profile;
use flate2::{Compression, write::GzEncoder};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::io::{self, BufWriter, Write};
use stored::VERSION;

pub(crate) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let (analysis, mut out) = (Analysis::of(profile), BufWriter::with_capacity(1 << 16, out));
    serde_json::to_writer(&mut out, &write::with_methods(&analysis, Some(write::Streamed(&analysis))))?;
    out.write_all(b"\n")?;
    out.flush()
}

pub(crate) fn write_gzipped(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let mut encoder = GzEncoder::new(out, Compression::default());
    write(profile, &mut encoder)?;
    encoder.try_finish()
}

/// How a file that we wrote begins.
pub(crate) const START: &str = r#"{"version":1,"run":{"#;

/// What tells our JSON from anyone else's.
#[derive(Deserialize)]
struct Signature {
    version: Option<f64>,
    methods: Option<IgnoredAny>,
}

pub(crate) fn read(text: &str) -> Result<Profile, String> {
    census::check(text)?;
    let parsed = serde_json::from_str::<stored::Profile<read::Methods>>(text);
    if !parsed.as_ref().is_ok_and(|profile| profile.version == VERSION && !profile.methods.list.is_empty()) {
        check_signature(text)?;
    }
    let mut stored = parsed.map_err(|error| format!("the profile is damaged: {error}"))?;
    read::tables(std::mem::take(&mut stored.methods), stored)
}

fn check_signature(text: &str) -> Result<(), String> {
    const FOREIGN: &str = "it is JSON, but not a pprof-jvm profile, which has a \"version\" and \"methods\"";
    match serde_json::from_str(text) {
        Ok(Signature { version: Some(version), methods: Some(_) }) if version == f64::from(VERSION) => Ok(()),
        Ok(Signature { version: Some(version), .. }) if version > f64::from(VERSION) => Err(format!(
            "it is version {version}, and this release reads version {VERSION}; if it is a profile, use a newer pprof-jvm"
        )),
        Ok(_) => Err(FOREIGN.into()),
        Err(error) if error.is_data() => Err(FOREIGN.into()),
        Err(error) if error.is_eof() || text.ends_with(['.', '-']) => {
            Err("it is truncated: the JSON stops before its end".into())
        }
        Err(error) => Err(format!("it is not valid JSON: {error}")),
    }
}
