//! A stack overflow in the agent's code is one like any other.

use crate::{NO_CORE, profiled};
use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, calls};

fn overflow(jdk: &Jdk, options: &str, entry: &str) -> Profile {
    let (output, profile) = profiled(jdk, NO_CORE, options, &format!("Brink {entry}"));
    assert_eq!(output.assert_success().stdout, "survived\nreflects\n", "{output}");
    let later = profile.methods.iter().position(|it| it.name == "later");
    let holders = profile.scopes.iter().filter(|it| it.calls.iter().any(|it| Some(it.0 as usize) == later));
    assert_eq!(holders.count(), 0, "a scope stayed open: {output}");
    profile
}

#[test]
fn each_entry_of_the_api_can_be_first_used_at_the_end_of_the_stack() {
    for jdk in Jdk::all() {
        for entry in ["scope", "calls", "control"] {
            assert_eq!(calls(&overflow(jdk, "count,scope=api", entry), "Brink.later"), 100);
        }
    }
}

#[test]
fn a_method_that_opens_a_scope_or_a_root_closes_it() {
    for jdk in Jdk::all() {
        assert_eq!(calls(&overflow(jdk, "count,scope=Brink.inner", "method"), "Brink.later"), 100);
    }
    let newest = Jdk::all().last().unwrap();
    assert_eq!(calls(&overflow(newest, "exact,scope=Brink.inner", "method"), "Brink.later"), 100);
    assert_eq!(calls(&overflow(newest, "graph,root=Brink.inner", "method"), "Brink.later"), 0);
}
