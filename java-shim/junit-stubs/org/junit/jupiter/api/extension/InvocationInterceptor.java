package org.junit.jupiter.api.extension;

import java.lang.reflect.Method;

/** Stands for JUnit's type of this name while the extension is compiled. It is not packed. */
public interface InvocationInterceptor extends Extension {
    void interceptTestMethod(Invocation<Void> invocation, ReflectiveInvocationContext<Method> test, ExtensionContext context)
            throws Throwable;

    void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> test, ExtensionContext context)
            throws Throwable;

    <T> T interceptTestFactoryMethod(
            Invocation<T> invocation, ReflectiveInvocationContext<Method> factory, ExtensionContext context)
            throws Throwable;

    void interceptDynamicTest(Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
            throws Throwable;

    void interceptDynamicTest(Invocation<Void> invocation, ExtensionContext context) throws Throwable;

    interface Invocation<T> {
        T proceed() throws Throwable;
    }
}
