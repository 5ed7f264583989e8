//! How JUnit and TestNG mark their tests.

/// On a class, it makes each public method a test.
pub const TESTNG: &str = "org.testng.annotations.Test";
/// The superclass of JUnit 3's tests.
pub const TEST_CASE: &str = "junit.framework.TestCase";
const MARKS: [&str; 9] = [
    "org.junit.Test",
    "org.junit.experimental.theories.Theory",
    "org.junit.jupiter.api.RepeatedTest",
    "org.junit.jupiter.api.Test",
    "org.junit.jupiter.api.TestFactory",
    "org.junit.jupiter.api.TestTemplate",
    "org.junit.jupiter.params.ParameterizedTest",
    // The other engines of JUnit's platform put it on their own annotations.
    "org.junit.platform.commons.annotation.Testable",
    TESTNG,
];

pub fn marks_test(annotation: &str) -> bool {
    MARKS.contains(&annotation)
}

/// Such as `@BeforeMethod`.
pub fn is_testng_role(annotation: &str) -> bool {
    annotation.strip_prefix("org.testng.annotations.").is_some_and(|it| it != "Parameters")
}

pub fn is_named_as_in_junit_3(method: &str, descriptor: &str) -> bool {
    method.starts_with("test") && descriptor == "()V"
}
