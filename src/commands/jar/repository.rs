//! Finds the user's local Maven repository, which is also Gradle's `mavenLocal()`.

use crate::terminal::shown;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::{env, fs, io};
use uzers::os::unix::UserExt;

const FIX: &str = "name the repository, as in --install ~/.m2/repository";

pub(super) fn local() -> Result<PathBuf> {
    // Java takes the home from the account, so Maven does too. In a container, HOME is often another.
    let account = uzers::get_user_by_uid(uzers::get_current_uid()).map(|user| user.home_dir().to_owned());
    of_home(&account.or_else(env::home_dir).with_context(|| format!("you have no home directory; {FIX}"))?)
}

fn of_home(home: &Path) -> Result<PathBuf> {
    let settings = home.join(".m2/settings.xml");
    let chosen = match fs::read(&settings) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map_err(Into::into).and_then(|bytes| chosen_in(&bytes, home)),
    };
    let chosen =
        chosen.map_err(|cause| anyhow::anyhow!("cannot use {}: {cause}; {FIX}", shown(&settings)))?;
    Ok(chosen.unwrap_or_else(|| home.join(".m2/repository")))
}

fn chosen_in(settings: &[u8], home: &Path) -> Result<Option<PathBuf>> {
    let text = encoding_rs::UTF_8.decode(settings).0;
    let document = roxmltree::Document::parse(text.trim_start())?;
    let element = document.root_element().children().find(|it| it.has_tag_name("localRepository"));
    let Some(path) = element.and_then(|it| it.text()).map(str::trim).filter(|it| !it.is_empty()) else {
        return Ok(None);
    };
    let path = path.replace("${user.home}", &home.to_string_lossy());
    ensure!(!path.contains("${"), "its localRepository depends on a variable");
    Ok(Some(path.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_settings(text: Option<&str>) -> Result<String> {
        let home = tempfile::tempdir()?;
        fs::create_dir(home.path().join(".m2"))?;
        text.map(|text| fs::write(home.path().join(".m2/settings.xml"), text)).transpose()?;
        Ok(of_home(home.path())?.to_string_lossy().replace(&*home.path().to_string_lossy(), "~"))
    }

    #[test]
    fn the_settings_choose_the_repository() {
        let namespaced = "\u{feff}\r\n<?xml version=\"1.0\"?>\r\n<settings xmlns=\"http://maven.apache.org/SETTINGS/1.0.0\">\r\n\
                          <localRepository>\r\n  ${user.home}/a &amp; b\r\n</localRepository></settings>\r\n\r\n";
        for (settings, repository) in [
            (None, "~/.m2/repository"),
            (
                Some("<settings><!-- <localRepository>/no</localRepository> --></settings>"),
                "~/.m2/repository",
            ),
            (Some("<settings><localRepository/></settings>"), "~/.m2/repository"),
            (Some("<settings><localRepository>/srv/m2</localRepository></settings>"), "/srv/m2"),
            (Some(namespaced), "~/a & b"),
        ] {
            assert_eq!(with_settings(settings).unwrap(), repository);
        }
    }

    #[test]
    fn settings_that_cannot_be_followed_are_refused_with_the_fix() {
        for settings in ["<settings>", "<settings><localRepository>${env.M2}</localRepository></settings>"] {
            let message = with_settings(Some(settings)).unwrap_err().to_string();
            assert!(message.contains("settings.xml") && message.contains("--install"), "{message}");
        }
    }
}
