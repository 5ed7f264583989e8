//! Puts `pprof-jvm.jar` together from what the command carries.

use super::libraries;
use anyhow::Result;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

pub(crate) const GROUP: &str = "pprof";
pub(crate) const ARTIFACT: &str = "pprof-jvm";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) static API: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/api.jar"));
const PREMAIN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/premain.jar"));

pub(crate) fn pom() -> String {
    include_str!("../../java-shim/pprof-jvm.pom").replace("@VERSION@", VERSION)
}

pub(crate) fn pack() -> Result<Vec<u8>> {
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, bytes: &[u8]| -> Result<()> {
        jar.start_file(name, SimpleFileOptions::default())?;
        Ok(jar.write_all(bytes)?)
    };
    // Readers of a stream expect the manifest first.
    let manifest = format!(
        "Manifest-Version: 1.0\r\nPremain-Class: pprof.agent.Premain\r\nAutomatic-Module-Name: pprof\r\n\
         Implementation-Title: {ARTIFACT}\r\nImplementation-Version: {VERSION}\r\n\r\n"
    );
    add("META-INF/MANIFEST.MF", manifest.as_bytes())?;
    add("META-INF/LICENSE", include_bytes!("../../LICENSE"))?;
    // `mvn install:install-file` and `deploy:deploy-file` take the coordinates from here.
    add(&format!("META-INF/maven/{GROUP}/{ARTIFACT}/pom.xml"), pom().as_bytes())?;
    for platform in libraries::platforms() {
        let extension = if platform.starts_with("macos") { "dylib" } else { "so" };
        let library = libraries::for_platform(platform).unwrap_or_default();
        add(&format!("META-INF/pprof-jvm/{platform}/libpprof.{extension}"), library)?;
    }
    for part in [API, PREMAIN] {
        let mut part = ZipArchive::new(Cursor::new(part))?;
        for index in 0..part.len() {
            let entry = part.by_index_raw(index)?;
            if entry.name().ends_with(".class") {
                jar.raw_copy_file(entry)?;
            }
        }
    }
    Ok(jar.finish()?.into_inner())
}
