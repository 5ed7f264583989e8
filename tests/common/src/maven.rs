//! Jars from Maven's repositories. Maven itself fetches them, so the user's mirrors apply.

use crate::{cached, files_under, run_within, tool};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

const COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";

/// The jar of `group:artifact:version[:classifier]` alone. Without Maven, the test is skipped.
pub fn maven_jar(coordinates: &str) -> Option<PathBuf> {
    fetch(&[coordinates], false)?.pop()
}

/// The jars of these artifacts and of all that they need at run time. Without Maven, the test is skipped.
pub fn maven_jars(coordinates: &[&str]) -> Option<Vec<PathBuf>> {
    fetch(coordinates, true)
}

fn fetch(coordinates: &[&str], transitive: bool) -> Option<Vec<PathBuf>> {
    let maven = tool("mvn")?;
    let dependencies: String = coordinates.iter().map(|artifact| dependency(artifact, transitive)).collect();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>jars</artifactId>\
         <version>1</version><dependencies>{dependencies}</dependencies></project>"
    );
    let directory = cached("maven", &pom, |draft| {
        fs::write(draft.join("pom.xml"), &pom).unwrap();
        let mut command = Command::new(maven);
        command.current_dir(draft).args(["-B", "-q", COPY, "-DincludeScope=runtime", "-DoutputDirectory=."]);
        run_within(&mut command, Duration::from_secs(900)).assert_success();
    });
    Some(files_under(directory, "jar"))
}

fn dependency(coordinates: &str, transitive: bool) -> String {
    let tags = ["groupId", "artifactId", "version", "classifier"];
    let parts = tags.iter().zip(coordinates.split(':'));
    let mut xml: String = parts.map(|(tag, part)| format!("<{tag}>{part}</{tag}>")).collect();
    if !transitive {
        xml +=
            "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";
    }
    format!("<dependency>{xml}</dependency>")
}
