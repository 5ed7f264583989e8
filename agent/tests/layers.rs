#[test]
fn each_module_imports_only_those_below_it() {
    let order = "entry control report record sample instrument seams session api_patterns probe threads methods jvm support";
    pprof_testkit::assert_layers("agent/src", order);
}
