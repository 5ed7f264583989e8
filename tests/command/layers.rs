//! The order of the command's modules, and of those of its options.

use pprof_testkit::assert_layers;

#[test]
fn each_module_imports_only_those_below_it() {
    assert_layers("src", "commands live launch output inputs agent_flags embedded terminal");
    let order = "control inspect parse model scopes filter pattern pattern_file values syntax mode glob jdk error secrets";
    assert_layers("options/src", order);
}
