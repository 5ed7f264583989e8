package pprof;

import java.time.Duration;
import java.util.Objects;

/**
 * Steers the pprof-jvm agent from the program that it profiles.
 *
 * <p>Without the agent, {@link #timeline} runs its code once and the other methods do nothing. With it, a
 * request that the agent refuses, such as a file that cannot be written, throws {@link IllegalStateException}.
 * There is one recording in a JVM, and it covers every thread.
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
}
