//! Where the engines call a test. The seams lie as close to it as can be, which keeps an engine's own work out.

use super::{Place, at, in_kin_of};
use Event::*;
use Way::*;

/// How to get from a call to the `java.lang.reflect.Method` that it is about.
#[derive(Clone, Copy)]
pub enum Way {
    First,
    Second,
    /// The first parameter is JUnit 4's `FrameworkMethod`.
    InFrameworkMethod,
    /// It is TestNG's `ITestNGMethod`.
    InTestNgMethod,
}

#[derive(Clone, Copy)]
pub enum Event {
    /// The engine shows that the method is a test.
    Declare(Way),
    /// `this` is Jupiter's descriptor of one, which also knows the classes that run it.
    DeclareInJupiter,
    /// The first parameter, which may be a test, is called on the second.
    Invoke,
    /// The method that `this` holds, which may be a test, is called on the first parameter.
    InvokeHeld,
    /// The same, and it is a test.
    InvokeHeldTest,
    /// An extension calls a copy of the method that the first parameter holds, in place of Jupiter.
    InvokeCopy,
    /// `this` is a `TestCase` of JUnit 3.
    RunTestCase,
    /// `this` is the descriptor of a dynamic test.
    RunDynamic,
    /// `this` is any method of a Spock specification, which is the first parameter.
    RunSpock,
    /// A `suspend` function runs the first parameter, a test or a container of Kotest. It has none when it resumes.
    RunKotest,
    /// The engine works inside a container.
    Engine,
}

const METHOD: &str = "(Ljava/lang/reflect/Method;";
const CALL: &str = "(Ljava/lang/reflect/Method;Ljava/lang/Object;[";
const METHOD_SOURCE: &str = "org.junit.platform.engine.support.descriptor.MethodSource";

#[rustfmt::skip]
pub const SEAMS: &[(Place, Event)] = &[
    (at("org.junit.jupiter.engine.descriptor.Test*", "invokeTestMethod", "("), DeclareInJupiter),
    (at("org.junit.jupiter.engine.descriptor.DynamicTestTestDescriptor", "lambda$*", "()Ljava/lang/Void;"), RunDynamic),
    // From JUnit 6 on, a test may be a `suspend` function.
    (at("org.junit.jupiter.engine.support.MethodReflectionUtils", "invoke", CALL), Invoke),
    (at("io.quarkus.test.junit.QuarkusTestExtension", "runExtensionMethod", "("), InvokeCopy),
    // Any engine of the platform, such as jqwik.
    (at(METHOD_SOURCE, "from", METHOD), Declare(First)),
    (at(METHOD_SOURCE, "from", "(Ljava/lang/Class;Ljava/lang/reflect/Method;"), Declare(Second)),
    (at("org.junit.platform.commons.util.ReflectionUtils", "invokeMethod", CALL), Invoke),

    (in_kin_of("org.junit.runners.BlockJUnit4ClassRunner", "methodBlock|methodInvoker", "(Lorg/junit/runners/model/FrameworkMethod;"), Declare(InFrameworkMethod)),
    (at("org.junit.runners.model.FrameworkMethod", "invokeExplosively", "("), InvokeHeld),
    (at("org.junit.internal.runners.TestMethod", "invoke", "("), InvokeHeldTest),
    (at("junit.framework.TestCase", "runTest", "()V"), RunTestCase),

    (at("org.testng.internal.TestMethodWorker", "invokeTestMethods", "(Lorg/testng/ITestNGMethod;"), Declare(InTestNgMethod)),
    (at("org.testng.internal.invokers.TestMethodWorker", "invokeTestMethods", "(Lorg/testng/ITestNGMethod;"), Declare(InTestNgMethod)),
    (at("org.testng.internal.MethodInvocationHelper", "invokeMethod", CALL), Invoke),
    (at("org.testng.internal.invokers.MethodInvocationHelper", "invokeMethod", CALL), Invoke),

    (at("org.spockframework.runtime.model.MethodInfo", "invoke", "("), RunSpock),

    // The coroutine of the test is made in here, so it takes the scope along.
    (at("io.kotest.engine.test.TestInvocationInterceptor", "intercept", "("), RunKotest),
    (at("io.kotest.engine.test.TestCaseExecutor", "execute", "("), Engine),
];

/// Ends the name of tests that are made at run time, whose own names hold their data.
pub const DYNAMIC: &str = " (dynamic)";

/// `a.B$C.m` for `[engine:junit-jupiter]/[class:a.B]/[nested-class:C]/[method:m(int)]`.
pub fn name_in_jupiter(unique_id: &str) -> String {
    let mut name = String::new();
    for (kind, value) in unique_id.split('/').filter_map(|it| it.trim_matches(['[', ']']).split_once(':')) {
        match kind {
            "class" | "class-template" => name = value.into(),
            "nested-class" | "nested-class-template" => name += &format!("${value}"),
            "method" | "test-template" | "test-factory" => {
                let method = value.rsplit_once('(').map_or(value, |it| it.0);
                // One that a subclass in another package hides has its class before it.
                let method = method.split_once('#').filter(|it| it.0.contains('.')).map_or(method, |it| it.1);
                name += &format!(".{method}");
            }
            "dynamic-test" => name += DYNAMIC,
            _ => {}
        }
    }
    name.replace("%2B", "+").replace("%25", "%")
}
