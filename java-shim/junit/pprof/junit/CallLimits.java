package pprof.junit;

import java.lang.reflect.Method;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import pprof.Pprof;

/**
 * The JUnit extension behind {@link MaxCalls} and {@link NeverCalls}, which register it themselves. It counts around
 * the test alone, without its set-up.
 */
public final class CallLimits implements InvocationInterceptor {
    /** For JUnit. */
    public CallLimits() {}

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> test, ExtensionContext context)
            throws Throwable {
        limit(invocation, context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> test, ExtensionContext context)
            throws Throwable {
        limit(invocation, context);
    }

    @Override
    public <T> T interceptTestFactoryMethod(
            Invocation<T> invocation, ReflectiveInvocationContext<Method> factory, ExtensionContext context)
            throws Throwable {
        return limit(invocation, context);
    }

    @Override
    public void interceptDynamicTest(
            Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context) throws Throwable {
        limit(invocation, context);
    }

    /** JUnit calls this one before version 5.8. */
    @Override
    public void interceptDynamicTest(Invocation<Void> invocation, ExtensionContext context) throws Throwable {
        limit(invocation, context);
    }

    private static <T> T limit(Invocation<T> invocation, ExtensionContext context) throws Throwable {
        AtomicReference<T> result = new AtomicReference<>();
        run(() -> result.set(invocation.proceed()), Limits.of(context).entrySet().iterator());
        return result.get();
    }

    private static void run(Pprof.Code<Throwable> test, Iterator<Map.Entry<String, Long>> limits) throws Throwable {
        if (limits.hasNext()) {
            Map.Entry<String, Long> limit = limits.next();
            Pprof.calls(limit.getKey(), () -> run(test, limits)).assertAtMost(limit.getValue());
        } else {
            test.run();
        }
    }
}
