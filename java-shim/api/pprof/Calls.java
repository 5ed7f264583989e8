package pprof;

/**
 * The exact calls that a thread and its tasks make to the methods that a pattern names.
 *
 * <p>A pattern that names an interface or a class also matches the methods that implement or override its own. Such
 * a call counts once, however many wrappers it passes through.
 */
public final class Calls implements AutoCloseable {
    private final String pattern;
    private final Count count;
    /** The count, then a line for each caller. Null while the calls are being counted. */
    private String report;
    /** The same for the calls that were made meanwhile, and may or may not be for this thread. */
    private String untraced;

    private Calls(String pattern) {
        Count.requireAgent("calls to " + pattern);
        this.pattern = pattern;
        loadNamedClass(pattern);
        count = new Count(pattern);
    }

    /**
     * Starts to count on this thread, until the result is closed or asked for its count.
     *
     * @param pattern a package, class or method, such as {@code java.sql.Statement.execute*}
     * @return the count in progress
     * @throws IllegalStateException without the agent, or if the pattern is malformed
     */
    public static Calls watch(String pattern) {
        return new Calls(pattern);
    }

    /** A class that the code never touches must be known to the agent too, or "never called" would match nothing. */
    private static void loadNamedClass(String pattern) {
        String name = pattern.trim().replace("::", ".").replace('#', '.');
        int dot = name.lastIndexOf('.');
        for (String candidate : new String[] {name, name.substring(0, Math.max(dot, 0))}) {
            try {
                // Asking for its constructors links it, which the agent waits for, and runs none of its code.
                Class.forName(candidate, false, Thread.currentThread().getContextClassLoader()).getDeclaredConstructors();
                return;
            } catch (ClassNotFoundException | LinkageError notAClass) {
                // The pattern may name a package or a method, or have a wildcard.
            }
        }
    }

    /**
     * Waits for the tasks that were handed over, and stops counting.
     *
     * @throws IllegalStateException if not all calls could be counted, or on another thread
     */
    @Override
    public void close() {
        if (report == null) {
            String[] parts = count.end().split("\n\n");
            report = parts[0];
            untraced = parts[1];
        }
    }

    /**
     * Stops counting, if that has not been done.
     *
     * @return the number of calls
     */
    public long count() {
        close();
        return total(report);
    }

    /**
     * Throws an {@link AssertionError} that names the callers if there were more calls than {@code limit}.
     *
     * @param limit the most calls that are allowed
     */
    public void assertAtMost(long limit) {
        check(0, limit, limit == 0 ? "none" : "at most " + limit);
    }

    /**
     * Throws an {@link AssertionError} that names the callers unless there were just so many calls.
     *
     * @param expected the number of calls
     */
    public void assertExactly(long expected) {
        check(expected, expected, "exactly " + expected);
    }

    /** Throws an {@link AssertionError} that names the callers if there was any call. */
    public void assertNone() {
        assertAtMost(0);
    }

    private void check(long least, long most, String expected) {
        if (count() < least || count() > most) {
            throw new AssertionError(describe(report, ", but expected " + expected));
        }
        if (total(untraced) > most - count()) {
            throw new IllegalStateException("pprof-jvm: expected " + expected + " and counted " + count()
                    + ", but meanwhile threads that no hand-over leads to made " + describe(untraced, ""));
        }
    }

    private String describe(String calls, String remark) {
        long total = total(calls);
        String callers = calls.substring(Long.toString(total).length());
        return total + (total == 1 ? " call" : " calls") + " to " + pattern + remark + callers;
    }

    private static long total(String calls) {
        return Long.parseLong(calls.split("\n")[0]);
    }
}
