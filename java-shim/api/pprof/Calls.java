package pprof;

/**
 * The exact calls that one thread makes to the methods that a pattern names.
 *
 * <p>A pattern that names an interface or a class also matches the methods that implement or override its own. Such
 * a call counts once, however many wrappers it passes through.
 */
public final class Calls implements AutoCloseable {
    private final Thread owner = Thread.currentThread();
    private final String pattern;
    private final long token;
    /** The count, then a line for each caller. Null while the calls are being counted. */
    private String report;

    private Calls(String pattern) {
        if (!Agent.isLoaded()) {
            throw new IllegalStateException("pprof-jvm: calls to " + pattern + " cannot be counted without the agent;"
                    + " run the tests under pprof-jvm run, or give their JVM -agentpath");
        }
        PprofProbe.requireStack();
        this.pattern = pattern;
        loadNamedClass(pattern);
        token = Long.parseLong(accepted(PprofProbe.startWatch(pattern)));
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
     * Stops counting.
     *
     * @throws IllegalStateException if the pattern matches nothing that could be counted, or on another thread
     */
    @Override
    public void close() {
        if (report == null) {
            if (Thread.currentThread() != owner) {
                throw new IllegalStateException("pprof-jvm: stop counting on the thread that started");
            }
            report = accepted(PprofProbe.endWatch(token));
        }
    }

    /**
     * Stops counting, if that has not been done.
     *
     * @return the number of calls
     */
    public long count() {
        close();
        return Long.parseLong(report.substring(0, report.indexOf('\n')));
    }

    /**
     * Throws an {@link AssertionError} that names the callers if there were more calls than {@code limit}.
     *
     * @param limit the most calls that are allowed
     */
    public void assertAtMost(long limit) {
        check(count() <= limit, limit == 0 ? "none" : "at most " + limit);
    }

    /**
     * Throws an {@link AssertionError} that names the callers unless there were just so many calls.
     *
     * @param expected the number of calls
     */
    public void assertExactly(long expected) {
        check(count() == expected, "exactly " + expected);
    }

    /** Throws an {@link AssertionError} that names the callers if there was any call. */
    public void assertNone() {
        assertAtMost(0);
    }

    /** The agent's refusal starts with an exclamation mark. */
    private static String accepted(String reply) {
        if (reply == null || reply.startsWith("!")) {
            throw new IllegalStateException("pprof-jvm: " + (reply == null ? "the agent failed" : reply.substring(1)));
        }
        return reply;
    }

    private void check(boolean holds, String expected) {
        if (!holds) {
            String callers = report.substring(report.indexOf('\n'), report.length() - 1);
            throw new AssertionError(
                    count() + (count() == 1 ? " call" : " calls") + " to " + pattern + ", but expected " + expected + callers);
        }
    }
}
