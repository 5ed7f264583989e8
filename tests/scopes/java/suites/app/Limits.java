package app;

import java.lang.annotation.*;
import java.time.Duration;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.launcher.listeners.TestExecutionSummary;
import pprof.junit.MaxCalls;
import pprof.junit.NeverCalls;

/** Runs tests that have limits, and prints the failures. */
public class Limits {
    @MaxCalls(limit = 2, to = "app.Work.step")
    static class Limited {
        @Test
        void within() {
            Work.tick(2);
        }

        @ParameterizedTest
        @ValueSource(ints = 3)
        void over(int steps) {
            Work.tick(steps);
        }

        @Test
        @MaxCalls(limit = 9, to = "app.Work.step")
        @MaxCalls(limit = 1, to = "app.Work.tick")
        void allowedMore() {
            Work.tick(9);
        }

        @Test
        @NeverCalls("app.Work.tick")
        void forbidden() {
            Work.tick(0);
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @MaxCalls(limit = 5, to = "app.Work.tick")
    @MaxCalls(limit = 1, to = "app.Work.step")
    @interface Frugal {}

    @Retention(RetentionPolicy.RUNTIME)
    @Repeatable(Checks.class)
    @Frugal
    @interface Check {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Checks {
        Check[] value();
    }

    @Frugal
    interface Marked {}

    abstract static class Base {
        @Test void inherited() { Work.tick(2); }

        @Nested
        class Inner {
            @Test void nested() { Work.tick(2); }
        }
    }

    abstract static class Between extends Base implements Marked {}

    static class Heir extends Between {}

    static class Free extends Base {
        @Test @Check @Check void repeated() { Work.tick(2); }

        @Test @Frugal void timed() { Assertions.assertTimeoutPreemptively(Duration.ofMinutes(10), () -> Work.tick(2)); }

        @TestFactory @Frugal
        Stream<DynamicTest> made() {
            return Stream.of(1, 1, 2).map(steps -> DynamicTest.dynamicTest("made " + steps, () -> Work.tick(steps)));
        }
    }

    public static void main(String[] args) {
        TestExecutionSummary summary = Suites.launch(true, Limited.class, Heir.class, Free.class);
        TreeSet<String> failed = new TreeSet<>();
        for (TestExecutionSummary.Failure failure : summary.getFailures()) {
            failed.add(failure.getTestIdentifier().getDisplayName());
            System.out.println(failure.getException().getMessage());
        }
        System.out.println(failed + "\n" + summary.getTestsSucceededCount() + " passed");
    }
}
