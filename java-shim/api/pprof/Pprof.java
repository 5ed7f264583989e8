package pprof;

import java.time.Duration;
import java.util.Objects;

/**
 * Steers the pprof-jvm agent from the program that it profiles.
 *
 * <p>Without the agent, {@link #timeline} runs its code once, {@link #calls} and {@link #bytes} throw, and the
 * other methods do nothing. With it, a request that the agent refuses, such as a file that cannot be written,
 * throws {@link IllegalStateException}. There is one recording in a JVM, and it covers every thread.
 */
public final class Pprof {
    private Pprof() {}

    /**
     * Tells whether the agent's probes are in this JVM.
     *
     * @return false if the other methods have no effect
     */
    public static boolean isAvailable() {
        return Agent.isLoaded() && Agent.status().is("attached");
    }

    /** Records from now on, adding to what was recorded before. */
    public static void start() {
        if (isAvailable()) {
            Agent.start(null);
        }
    }

    /** Stops recording, and keeps what was recorded. */
    public static void stop() {
        if (isAvailable()) {
            Agent.stop();
        }
    }

    /** Forgets what was recorded. */
    public static void reset() {
        if (isAvailable()) {
            Agent.reset();
        }
    }

    /**
     * Writes what was recorded so far.
     *
     * @param files where to write, each in the format of its extension; with none, the agent's own outputs
     */
    public static void dump(String... files) {
        if (isAvailable()) {
            Agent.dump(files);
        }
    }

    /**
     * Runs {@code code} up to six times, until the sampling interval suits it, and writes the last run.
     * What was recorded before is forgotten, and recording is stopped afterwards.
     *
     * @param code what to profile; what it throws ends the calibration and reaches the caller
     * @param files as for {@link #dump}; {@code .pftrace} and {@code .html} show the timeline
     * @return the time between the samples that were written, or zero without the agent
     */
    public static Duration timeline(Runnable code, String... files) {
        Objects.requireNonNull(code, "code");
        if (!isAvailable()) {
            code.run();
            return Duration.ZERO;
        }
        return Duration.ofNanos(Calibration.record(code, files));
    }

    /**
     * Opens a scope on this thread, for a {@code try} with resources. Scopes of one name share a row of the profile.
     *
     * @param name what the profile calls it
     * @return what closes it
     */
    public static Scope scope(String name) {
        return new Scope(Objects.requireNonNull(name, "name"));
    }

    /**
     * Runs {@code code}, and counts the calls that it and its tasks make to the methods that a pattern names.
     *
     * @param <E> what the code may throw
     * @param pattern a package, class or method, such as {@code java.sql.Statement.execute*}
     * @param code what to run; what it throws reaches the caller
     * @return the calls, to assert on
     * @throws E if the code does
     * @throws IllegalStateException without the agent, or if not all calls could be counted
     */
    public static <E extends Throwable> Calls calls(String pattern, Code<E> code) throws E {
        try (Calls calls = Calls.watch(pattern)) {
            code.run();
            return calls;
        }
    }

    /**
     * Runs {@code code}, and counts the bytes that it and its tasks allocate.
     *
     * @param <E> what the code may throw
     * @param code what to run; what it throws reaches the caller
     * @return the bytes, to assert on
     * @throws E if the code does
     * @throws IllegalStateException without the agent, or if a task does not finish
     */
    public static <E extends Throwable> Bytes bytes(Code<E> code) throws E {
        return Bytes.of(code);
    }

    /**
     * A piece of code that may throw a checked exception.
     *
     * @param <E> what it may throw
     */
    @FunctionalInterface
    public interface Code<E extends Throwable> {
        /**
         * Does the work.
         *
         * @throws E if that fails
         */
        void run() throws E;
    }
}
