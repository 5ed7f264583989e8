#[test]
fn each_module_imports_only_those_below_it() {
    pprof_testkit::assert_layers("profile/src", "files render formats ops analysis model");
}
