//! Runs each program of `testapps/` plain and probed, on every JDK and in every mode.
//!
//! A test is named like `jdk17::graph::flow::Exceptions`, so a filter picks a JDK, a mode or a program.

mod app;
mod cell;
mod compile;
mod expectation;
mod invariants;
mod methods;

use app::App;
use cell::{Cell, Variant};
use libtest_mimic::{Arguments, Trial};
use pprof_profile::Mode;
use pprof_testkit::foreign::{self, Platform};
use pprof_testkit::{Jdk, skip};

const SUPPORTED_JDKS: [u32; 5] = [8, 11, 17, 21, 25];
const QUICKLY_JUDGED: [&str; 5] = [
    "shapes::Constructors",
    "flow::InitialiserCycle",
    "shapes::OddConstructors",
    "shapes::OddControlFlow",
    "shapes::Subroutines",
];
const QUICKLY_BY_JAR: [&str; 3] =
    ["threads::VirtualStacks", "threads::NativeThreads", "loaders::Redefinition"];
const QUICKLY_EMULATED: [(Mode, &str); 4] = [
    (Mode::Time, "threads::NativeThreads"),
    (Mode::Graph, "flow::Exceptions"),
    (Mode::Lines, "flow::Exceptions"),
    (Mode::Exact, "flow::Exceptions"),
];

fn main() {
    let mut trials = vec![Trial::test("every_supported_jdk_is_given", || {
        for version in SUPPORTED_JDKS {
            if Jdk::all().iter().all(|jdk| jdk.version != version) {
                skip(&format!("PPROF_TEST_JDKS lists no JDK {version}"));
            }
        }
        Ok(())
    })];
    for jdk in Jdk::all() {
        for app in App::all().iter().filter(|app| app.oldest_jdk <= jdk.version) {
            if app.is_judged {
                trials.push(trial(Cell {
                    app,
                    jdk,
                    mode: Mode::Lines,
                    variant: Variant::Judged,
                    platform: None,
                }));
            }
            for mode in Mode::ALL {
                for variant in [
                    Variant::Usual,
                    Variant::CheckJni,
                    Variant::Portable,
                    Variant::C1,
                    Variant::FullSize,
                    Variant::Jar,
                ] {
                    let applies = match variant {
                        Variant::FullSize => app.sizes.is_some(),
                        Variant::Portable => mode.records_calls(),
                        Variant::C1 => mode.records_calls() && !app.needs_c2(),
                        Variant::Jar => app.suits_the_jar,
                        _ => true,
                    };
                    if applies {
                        trials.push(trial(Cell { app, jdk, mode, variant, platform: None }));
                    }
                }
                for platform in foreign::ALL.map(Some).into_iter().filter(|_| jdk.version == Platform::JDK) {
                    trials.push(trial(Cell { app, jdk, mode, variant: Variant::Usual, platform }));
                }
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn trial(cell: Cell) -> Trial {
    Trial::test(cell.name(), move || Ok(cell.run()?)).with_ignored_flag(!is_quick(cell))
}

/// The other cells run with `--ignored`.
fn is_quick(cell: Cell) -> bool {
    let (oldest, newest) = (&Jdk::all()[0], Jdk::all().last().unwrap());
    if let Some(platform) = cell.platform {
        return platform.name == foreign::AARCH64.name
            && QUICKLY_EMULATED.contains(&(cell.mode, &cell.app.name));
    }
    match cell.variant {
        Variant::Usual if cell.mode == Mode::Sample => cell.jdk == newest,
        // `time` has the same probes as `count`.
        Variant::Usual if matches!(cell.mode, Mode::Count | Mode::Lines) => {
            [oldest, newest].contains(&cell.jdk)
        }
        Variant::Usual => true,
        Variant::Judged => cell.jdk == newest && QUICKLY_JUDGED.contains(&cell.app.name.as_str()),
        Variant::FullSize => false,
        Variant::C1 => {
            cell.jdk == newest
                && matches!(cell.mode, Mode::Lines | Mode::Graph)
                && cell.app.name.starts_with("threads")
        }
        Variant::Jar => {
            cell.jdk == newest && cell.mode == Mode::Graph && QUICKLY_BY_JAR.contains(&cell.app.name.as_str())
        }
        Variant::CheckJni => cell.jdk == newest && cell.mode == Mode::Graph,
        Variant::Portable => {
            (cell.jdk == newest && cell.mode == Mode::Graph)
                || (cell.jdk == oldest && cell.mode == Mode::Time)
        }
    }
}
