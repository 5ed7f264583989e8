//! Completions and manual pages, in the real shells and in `man`.

use crate::Place;
use pprof_testkit::{Jdk, Running, on_terminal, run, tool};
use std::fs;
use std::process::Command;

/// What is typed, and what a shell makes of it with the tab key.
const COMPLETED: [(&str, &str); 5] = [
    ("ru\t--mod\tgr\t", "run --mode graph"),
    ("att\t--scope end\t", "attach --scope endpoints"),
    ("report sto\t", "report stored.json"),
    ("agent-p\t", "agent-path"),
    ("jar --ins\t", "jar --install"),
];

fn with_script(shell: &str, file: &str) -> Option<(Place, Command)> {
    let place = Place::new();
    let script = run(&mut place.command(&format!("completions {shell}")));
    assert!(!script.assert_success().stdout.contains("witness"), "a hidden command is offered");
    fs::write(place.path(file), script.stdout).unwrap();
    fs::write(place.path("stored.json"), "").unwrap();
    let mut shell = place.inside(Command::new(tool(shell)?), Jdk::usual());
    shell.env("HOME", place.path("tmp"));
    Some((place, shell))
}

#[cfg(target_os = "linux")]
fn type_into(shell: &Command, loading: &str) {
    let Some(mut terminal) = on_terminal(shell) else { return };
    let mut running = Running::start(&mut terminal);
    running.send_line(&format!("{loading}; pprof-jvm() {{ echo \"got<$*>\"; }}; pprof-jvm"));
    running.wait_for("got<>");
    for (number, (typed, completed)) in COMPLETED.into_iter().enumerate() {
        running.send_line(&format!("pprof-jvm {typed} {number}"));
        running.wait_for(&format!("{number}>"));
        // zsh ends a flag that takes a value with `=`.
        let shown = running.stdout().replace("= ", " ").replace('=', " ");
        assert!(shown.contains(&format!("got<{completed} {number}>")), "{shown}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_commands_flags_values_and_files() {
    let Some((_place, mut bash)) = with_script("bash", "script") else { return };
    type_into(bash.args(["--norc", "-i"]), "source ./script");
}

#[test]
#[cfg(target_os = "linux")]
fn zsh_completes_commands_flags_values_and_files() {
    let Some((_place, mut zsh)) = with_script("zsh", "_pprof-jvm") else { return };
    type_into(zsh.arg("-fi"), "fpath+=(\"$PWD\"); autoload compinit; compinit -u -D");
}

#[test]
fn fish_completes_commands_flags_values_and_files() {
    let Some((_place, mut fish)) = with_script("fish", "script") else { return };
    let mut script = "source ./script".to_string();
    let mut expected = Vec::new();
    for (typed, completed) in COMPLETED {
        let (mut words, start) =
            (completed.split(' ').collect::<Vec<_>>(), typed.split(['\t', ' ']).rev().nth(1));
        expected.extend(words.pop());
        script += &format!("; complete -C 'pprof-jvm {} {}'", words.join(" "), start.unwrap());
    }
    let output = run(fish.args(["--no-config", "-c", &script]));
    let offered = output.assert_success().stdout.lines().filter_map(|line| line.split('\t').next());
    assert_eq!(offered.collect::<Vec<_>>(), expected, "{output}");
}

#[test]
fn man_shows_each_command_with_every_flag_of_its_help() {
    let Some(man) = tool("man") else { return };
    let place = Place::new();
    run(&mut place.command("manual share/man1")).assert_success();
    let page = |name: &str| {
        let mut man = place.inside(Command::new(&man), Jdk::usual());
        man.env("MANWIDTH", "400").env("LC_ALL", "C").args(["--warnings", "-M", "share", name]);
        let output = run(&mut man);
        assert_eq!(output.assert_success().stderr, "");
        output.stdout
    };
    let (help, overview) = (run(&mut place.command("--help")).stdout, page("pprof-jvm"));
    let listed = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = listed.filter(|it| it.starts_with(char::is_alphabetic) && *it != "help").collect();
    assert!(
        commands.contains(&"attach") && place.names("share/man1").len() == commands.len() + 1,
        "{commands:?}"
    );
    for command in commands {
        assert!(overview.contains(&format!("pprof-jvm-{command}(1)")), "{overview}");
        let (help, page) =
            (run(&mut place.command(&format!("{command} -h"))), page(&format!("pprof-jvm-{command}")));
        let mut flags = help.stdout.split_whitespace().filter(|word| word.starts_with("--"));
        assert_eq!(flags.find(|flag| !page.contains(flag)), None, "{page}");
    }
}
