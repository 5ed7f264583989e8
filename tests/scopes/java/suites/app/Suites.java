package app;

import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.experimental.theories.DataPoints;
import org.junit.experimental.theories.Theories;
import org.junit.experimental.theories.Theory;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;
import org.junit.runner.JUnitCore;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.testng.TestNG;
import org.testng.annotations.DataProvider;

/** Runs tests of each engine. What is no part of a test takes 1000 steps. */
public class Suites {
    @Test
    @Retention(RetentionPolicy.RUNTIME)
    @interface Fast {}

    static class Five {
        @BeforeEach
        void prepare() {
            Work.tick(1000);
        }

        @Test
        void plain() {
            Work.tick(1);
        }

        @Fast
        void composed() {
            plain();
        }

        @ParameterizedTest
        @MethodSource
        void cases(int steps) {
            Work.tick(steps);
        }

        static IntStream cases() {
            Work.tick(1000);
            return IntStream.of(10, 20, 30);
        }

        @Test
        @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
        void timed() {
            Assertions.assertTimeoutPreemptively(Duration.ofMinutes(10), () -> Work.tick(6));
        }

        @Test
        void failing() {
            Work.tick(8);
            throw new AssertionError();
        }

        @TestFactory
        Stream<DynamicNode> made() {
            Work.tick(2);
            DynamicTest deep = dynamicTest("secret", () -> Work.tick(4));
            return Stream.of(dynamicTest("secret", () -> Work.tick(3)), dynamicContainer("secrets", Stream.of(deep)));
        }

        @RepeatedTest(40)
        void repeated() {
            Work.tick(10_000);
        }
    }

    abstract static class Contract {
        int cost;

        @Test
        void saves() {
            Work.tick(cost);
        }

        @Nested
        class Empty {
            @Test
            void loads() {
                Work.tick(cost + 1);
            }
        }
    }

    static class Cheap extends Contract {{ cost = 2; }}

    static class Dear extends Contract {{ cost = 9; }}

    public abstract static class Base {
        @org.junit.Before
        public void prepare() {
            Work.tick(1000);
        }

        @org.junit.Test
        public void inherited() {
            Work.tick(11);
        }

        @org.junit.Test
        public void overridden() {}
    }

    public static class Vintage extends Base {
        public void overridden() {
            Work.tick(12);
        }
    }

    @RunWith(Theories.class)
    public static class Theoretical {
        @DataPoints
        public static int[] points() {
            Work.tick(1000);
            return new int[] {6, 7};
        }

        @Theory
        public void holds(int steps) {
            Work.tick(steps);
        }
    }

    @RunWith(Parameterized.class)
    public static class Four {
        @Parameterized.Parameter
        public int steps;

        @Parameterized.Parameters
        public static Iterable<Integer> steps() {
            return Arrays.asList(3, 4);
        }

        /** The timeout puts it on a thread of its own. */
        @org.junit.Test(timeout = 600_000)
        public void timed() {
            Work.tick(steps);
        }
    }

    public static class Three extends junit.framework.TestCase {
        protected void setUp() {
            Work.tick(1000);
        }

        public void testOld() {
            Work.tick(33);
        }
    }

    @org.testng.annotations.Test
    public abstract static class Marked {
        @org.testng.annotations.BeforeMethod(timeOut = 600_000)
        public void prepare() {
            Work.tick(1000);
        }

        public void inherited() {
            Work.tick(3);
        }
    }

    public static class Next extends Marked {
        public void byClass() {
            Work.tick(5);
        }

        @org.testng.annotations.Test(invocationCount = 6, threadPoolSize = 3)
        public void pooled() {
            Work.tick(2);
        }

        @org.testng.annotations.Test(timeOut = 600_000)
        public static void timed() {
            Work.tick(4);
        }

        @DataProvider(parallel = true)
        public Object[][] rows() {
            Work.tick(1000);
            return new Object[][] {{7}, {8}};
        }

        @org.testng.annotations.Test(dataProvider = "rows")
        public void provided(int steps) {
            Work.tick(steps);
        }
    }

    static TestExecutionSummary launch(boolean inParallel, Class<?>... classes) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "" + inParallel)
                .configurationParameter("junit.jupiter.execution.parallel.mode.default", "concurrent");
        for (Class<?> tests : classes) request.selectors(DiscoverySelectors.selectClass(tests));
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener);
        return listener.getSummary();
    }

    public static void main(String[] args) {
        launch(true, Five.class, Cheap.class, Dear.class, Vintage.class);
        JUnitCore.runClasses(Four.class, Three.class, Theoretical.class);
        TestNG next = new TestNG(false);
        next.setTestClasses(new Class<?>[] {Next.class});
        next.run();
    }
}
