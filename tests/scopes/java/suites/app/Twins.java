package app;

import java.util.ArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.runner.JUnitCore;
import org.testng.TestNG;

/** Pairs of equal tests. One of each is the first of its kind that its engine runs. */
public class Twins {
    static void work() {
        new ArrayList<String>().add("one");
    }

    static class Five {
        @Test void a() { work(); }

        @Test void b() { work(); }

        @TestFactory Stream<DynamicTest> c() { return Stream.of(DynamicTest.dynamicTest("c", Twins::work)); }

        @TestFactory Stream<DynamicTest> d() { return Stream.of(DynamicTest.dynamicTest("d", Twins::work)); }
    }

    public static class Four {
        @org.junit.Test public void a() { work(); }

        @org.junit.Test public void b() { work(); }
    }

    public static class Three extends junit.framework.TestCase {
        public void testA() { work(); }

        public void testB() { work(); }
    }

    @org.testng.annotations.Test
    public static class Next {
        public void a() { work(); }

        public void b() { work(); }
    }

    public static void main(String[] args) {
        Suites.launch(false, Five.class);
        JUnitCore.runClasses(Four.class, Three.class);
        TestNG next = new TestNG(false);
        next.setTestClasses(new Class<?>[] {Next.class});
        next.run();
    }
}
