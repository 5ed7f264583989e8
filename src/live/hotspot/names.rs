//! Finds a JVM by its main class or its jar.

use super::{Jvm, Process};
use anyhow::{Result, bail};
use pprof_profile::terminal_safe;

/// The launcher's options whose value is the next argument, apart from those that name the program.
const WITH_VALUE: &str = "-cp -classpath --class-path -p --module-path --upgrade-module-path --add-modules \
    --limit-modules --add-exports --add-opens --add-reads --patch-module --enable-native-access --source";

impl Jvm {
    /// Those within the caller's reach.
    pub fn all() -> Vec<Self> {
        Process::all().into_iter().filter_map(|process| Self::of(process).ok()).collect()
    }

    fn is_named(&self, name: &str) -> bool {
        let (command, arguments) = (self.command(), self.process.strings("cmdline"));
        // Without its counters, a JVM is listed by its whole command line.
        let listed = self.perf_data().and(command.split(' ').next());
        command.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            || listed.into_iter().chain(program_in(&arguments)).any(|program| fits(name, program))
    }
}

/// Of the JVM that the user has named, by that or as `ps` lists it.
pub(crate) fn pid_of(name: &str) -> Result<u32> {
    if let Ok(pid) = name.parse() {
        return Ok(pid);
    }
    let fitting = Vec::from_iter(Jvm::all().into_iter().filter(|jvm| !name.is_empty() && jvm.is_named(name)));
    let (name, row) =
        (terminal_safe(name), |it: &Jvm| format!("\n{:>8}  {}", it.pid(), terminal_safe(&it.command())));
    match &fitting[..] {
        [jvm] => Ok(jvm.pid()),
        [] => bail!("no JVM of yours has the main class or jar '{name}'; `pprof-jvm ps` lists the JVMs"),
        all => bail!(
            "'{name}' fits {} JVMs; give the pid of one:{}",
            all.len(),
            String::from_iter(all.iter().map(row))
        ),
    }
}

fn program_in(arguments: &[String]) -> Option<&str> {
    let takes_value = |option: &str| WITH_VALUE.split(' ').any(|it| it == option);
    let is_program = |pair: &&[String]| !pair[1].starts_with(['-', '@']) && !takes_value(&pair[0]);
    let is_java = arguments.first()?.ends_with("java");
    arguments.windows(2).find(is_program).filter(|_| is_java).map(|pair| &*pair[1])
}

/// A jar needs no directory, and a class no module or package.
fn fits(name: &str, program: &str) -> bool {
    let is_file = [".jar", ".war", ".java"].iter().any(|it| program.ends_with(it));
    let is_start =
        |before: &str| before.is_empty() || before.ends_with('/') || !is_file && before.ends_with('.');
    program.strip_suffix(name).is_some_and(is_start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_whole_part_of_the_program_and_none_of_its_arguments() {
        for (command, names, others) in [
            (
                "java -cp a.jar -Dx=1 com.acme.Main Other",
                "Main acme.Main com.acme.Main",
                "ain com.acme a.jar Other",
            ),
            (
                "/bin/java -Xmx1g -jar /srv/shop-1.jar -jar b.jar",
                "shop-1.jar /srv/shop-1.jar",
                "jar 1.jar b.jar",
            ),
            ("java -p mods -m shop/acme.Main", "Main acme.Main shop/acme.Main", "mods shop"),
        ] {
            let arguments = Vec::from_iter(command.split(' ').map(String::from));
            let is_named = |name| fits(name, program_in(&arguments).unwrap());
            assert!(names.split(' ').all(is_named) && !others.split(' ').any(is_named), "{command}");
        }
    }
}
