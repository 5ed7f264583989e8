//! `build=`: the JVMs of one build add up their profiles in one output, and the next build starts afresh.

use pprof_profile::{Merger, Profile, load, save};
use std::error::Error;
use std::fs::{self, File};
use std::path::Path;

/// The sum so far with this profile in it, and a lock that keeps other JVMs waiting until the outputs are written.
///
/// The sum has a file of its own, since an output may be in any format, and a dump may overwrite it.
pub fn add(profile: &Profile, build: &str, output: &Path) -> Result<(Profile, File), Box<dyn Error>> {
    let directory =
        output.with_file_name(format!(".{}.build", output.file_name().unwrap_or_default().display()));
    fs::create_dir_all(&directory)?;
    let (lock_file, sum_file) = (directory.join("lock"), directory.join(format!("{build}.json")));
    let lock = pprof_native::launch::lock_alone(&lock_file)?;
    let mut merger = Merger::default();
    for entry in fs::read_dir(&directory)? {
        match entry?.path() {
            path if path == sum_file => merger.add(load(&path)?)?,
            path if path == lock_file => {}
            of_earlier_build => fs::remove_file(of_earlier_build)?,
        }
    }
    merger.add(profile.clone())?;
    let sum = merger.finish();
    save(&sum, &sum_file)?;
    Ok((sum, lock))
}
