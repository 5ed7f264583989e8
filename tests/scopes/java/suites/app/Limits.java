package app;

import java.util.TreeSet;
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

    public static void main(String[] args) {
        TestExecutionSummary summary = Suites.launch(true, Limited.class);
        for (TestExecutionSummary.Failure failure : summary.getFailures()) {
            System.out.println(failure.getException().getMessage());
        }
        System.out.println(summary.getTestsSucceededCount() + " passed");
    }
}
