use crate::build::method;
use crate::gate::add_site;
use crate::scopes::scoped;
use pprof_profile::Growth;
use pprof_testkit::stored::Loop;
use pprof_testkit::stored::tables;

fn run(n: u64) -> (u64, pprof_profile::Profile) {
    let methods = [
        ("a.Main.start", 1, 5000 + n / 1000),
        ("a.Cart.unique", 1, 12 * n),
        ("a.Cart.spill", 1, if n > 2000 { 90_000 } else { 9 }),
        ("java.util.ArrayList.contains", n, 6 * n),
        ("java.util.ArrayList.indexOf", n, 5 * n * n),
    ];
    let mut profile = scoped(&[("main", 1, &methods)]);
    add_site(&mut profile, "a.Cart.unique", 9, "java.util.List.contains()V", n);
    add_site(&mut profile, "java.util.ArrayList.contains", 275, "java.util.ArrayList.indexOf()V", n);
    let scan = method(&mut profile, "java.util.ArrayList.indexOf");
    scan.source_file = Some("ArrayList.java".into());
    scan.loops.push(Loop { line: 298, iterations: n * n / 2, ..Loop::default() });
    (n, tables(&profile))
}

#[test]
fn the_steepest_comes_first_and_work_in_the_jdk_leads_to_its_caller() {
    let growth = Growth::new([1000, 2000, 4000].map(run).into()).unwrap();
    let mut text = Vec::new();
    growth.write_text(10, &mut text).unwrap();
    insta::assert_snapshot!(String::from_utf8(text).unwrap());
    assert_eq!(growth.above("nlogn".parse().unwrap()).len(), 1);
    assert_eq!(growth.above("quadratic".parse().unwrap()), []);
}
