//! What the integration tests share. Every helper panics with the cause when it fails.
//!
//! ```no_run
//! use pprof_testkit::{Jdk, agent_flag, calls, load_profile, repository, run};
//!
//! let Some(jdk) = Jdk::at_least(17) else { return }; // Has already said that the test is skipped.
//! let classes = jdk.compile(&[repository("testapps/shapes/Switches.java")], &[]);
//! let output = run(jdk.java().arg(agent_flag("file=p.json")).arg("-cp").arg(classes).arg("app.Switches"));
//! output.assert_success();
//! assert_eq!(calls(&load_profile("p.json"), "app.Switches.main"), 1);
//! ```

mod compilers;
mod edges;
pub mod foreign;
mod jdk;
mod layers;
mod maven;
mod native;
mod paths;
mod process;
mod product;
mod recipe;
mod skip;
mod steps;
pub mod stored;
mod terminal;

pub use compilers::{compile_with, kotlinc};
pub use edges::{exact_share, wrongly_proved};
pub use jdk::Jdk;
pub use layers::assert_layers;
pub use maven::{maven_jar, maven_jars};
pub use native::native_library;
pub use paths::{cached, class_path, files_under, repository};
pub use process::{
    Output, Running, assert_fails, assert_misused, eventually, heeding_signals, run, run_within, status_kb,
};
pub use product::{
    agent_flag, agent_jar, agent_path, api_jar, calls, has_note, jar_flag, load_profile, pprof_jvm,
};
pub use recipe::{code_block, copy_project, edit};
pub use skip::{skip, tool};
pub use steps::{Work, differences_from_steps, read_steps, step_flags};
pub use terminal::on_terminal;
