//! `scope=tests`: recognises the tests of JUnit and TestNG.

use super::subject::Subject;
use pprof_bytecode::Member;
use pprof_frameworks::scopes::test_methods::{
    TEST_CASE, TESTNG, is_named_as_in_junit_3, is_testng_role, marks_test,
};

pub fn is_test(subject: &Subject, method: &Member) -> bool {
    if !method.is_virtual() || method.is_synthetic() {
        return false;
    }
    let is_plain = method.is_public() && method.descriptor.ends_with(")V");
    let is_in_testng_class = subject.class.annotations.iter().any(|it| it.name == TESTNG);
    subject.find(&method.annotations, &marks_test).is_some()
        || is_plain && is_in_testng_class && !method.annotations.iter().any(|it| is_testng_role(&it.name))
        || is_plain
            && is_named_as_in_junit_3(&method.name, &method.descriptor)
            && subject.ancestry().has(&[TEST_CASE])
}
