package shape;

import java.lang.annotation.*;
import java.util.*;
import judge.Hooks;

// Shapes that javac makes. The tests probe every method but run().

class LoopAtStart {
    static int test(int n) {
        do n--; while (n > 0);
        return n;
    }

    static Object run() { return test(10); }
}

class Switches {
    static int test(int n, long wide, String[] names) {
        switch (n) { case 0: return 10; case 1: return 11; case 2: return 12; default: }
        switch (n) { case 100: return 13; case 10000: return 14; default: }
        switch (n) { case -1: case -2: case -3: return 15; default: return 16; }
    }

    static Object run() {
        return Arrays.toString(Arrays.stream(new int[] {0, 2, 100, 10000, -2, 7}).map(n -> test(n, 0, null)).toArray());
    }
}

class Unwinding {
    static int test(int n) { return n == 0 ? 1 / n : test(n - 1); }

    static int catching() {
        try { return test(3); } catch (IllegalStateException | ArithmeticException e) { return (int) Hooks.depth; }
    }

    static Object run() { return catching(); }
}

class NewAcrossBranch {
    static Object test(boolean flag) {
        try { throw new Error(); } catch (Error e) { return new StringBuilder(flag ? "yes" : "no"); }
    }

    static Object run() { return test(true) + " " + test(false); }
}

class Constructors {
    Constructors(Object other, double share, int n) { if (n == 2) throw new IllegalStateException(); }

    Constructors(int n) {
        this(n > 2 ? new Constructors(null, 0.5, 0) : null, n * 2L + 0.5, 6 / n > 0 ? n : 0);
        if (n == 1) throw new IllegalArgumentException();
    }

    static Object run() {
        String results = "";
        for (int n = 0; n < 4; n++) {
            Hooks.depth = 0;
            try { new Constructors(n); } catch (RuntimeException e) { results += "!"; }
            results += Hooks.depth;
        }
        return results;
    }
}

class Monitors {
    static int total;

    static int test(Object lock, int n) {
        synchronized (lock) {
            try {
                synchronized (Monitors.class) { if (n % 3 == 0) return 6 / (n % 2); }
            } catch (ArithmeticException e) {
                return 1;
            } finally {
                total++;
            }
        }
        return 2;
    }

    static Object run() {
        int sum = 0;
        for (int n = 0; n < 30000; n++) sum += test("lock", n);
        return sum + " " + total;
    }
}

class OverflowOnEntry {
    static int test(int n) {
        int firstLine = new Throwable().getStackTrace()[0].getLineNumber();
        return firstLine;
    }

    static Object run() {
        int firstLine = test(0);
        Hooks.overflowOnEnter = true;
        try { return test(0); } catch (StackOverflowError e) { return e.getStackTrace()[1].getLineNumber() == firstLine; }
    }
}

class Annotated {
    @Target(ElementType.TYPE_USE) @Retention(RetentionPolicy.RUNTIME)
    @interface Seen { String[] value() default {}; ElementType kind() default ElementType.TYPE; }

    @Target(ElementType.TYPE_USE)
    @interface Unseen { Seen value(); }

    static Object test(Object value) {
        if (value == null) return null;
        @Seen({"a", "b"}) List<@Seen(kind = ElementType.FIELD) String> names = new @Unseen(@Seen) ArrayList<>();
        try {
            if (value instanceof @Seen String) return (@Seen String) value;
            names.addAll(Collections.<@Seen String>emptyList());
        } catch (@Seen RuntimeException e) {
            return e;
        }
        return names;
    }

    static Object run() { return test("text") + " " + test(1); }
}

class Returns {
    static boolean aBoolean() { return false; }
    static char aChar() { return 'a'; }
    static byte aByte() { return 1; }
    static int anInt() { return 1; }
    static long aLong() { return 1; }
    static float aFloat() { return 1; }
    static double aDouble() { return 1; }
    static String aString() { return "a"; }
    static Long aBox() { return 1L; }
    static int[][] anArray() { return new int[0][]; }
    synchronized void nothing(long unused) { throw new IllegalStateException(); }

    static Object run() {
        new Returns().nothing(0);
        return Arrays.asList(aBoolean(), (int) aChar(), aByte(), anInt(), aLong(), aFloat(), aDouble(),
                aString() == null ? null : Arrays.toString(aString().codePoints().toArray()), aBox(), anArray());
    }
}
