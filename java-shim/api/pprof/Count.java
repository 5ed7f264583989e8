package pprof;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A count in the agent, which the tasks that its thread hands over add to. */
final class Count {
    /** A task that was merely not joined ends well within this, and one that is stuck should not hold a build up. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Thread owner = Thread.currentThread();
    private final long token;

    /** Counts bytes if the pattern is null. */
    Count(String pattern) {
        token = Long.parseLong(accepted(PprofProbe.startWatch(pattern)));
    }

    static void requireAgent(String what) {
        if (!Agent.isLoaded()) {
            throw new IllegalStateException("pprof-jvm: " + what + " cannot be counted without the agent;"
                    + " run the tests under pprof-jvm run, or give their JVM -agentpath");
        }
        PprofProbe.requireStack();
    }

    /** Waits for the tasks, and returns the agent's report. Waiting here lets a virtual thread free its carrier. */
    String end() {
        if (Thread.currentThread() != owner) {
            throw new IllegalStateException("pprof-jvm: stop counting on the thread that started");
        }
        String report = accepted(PprofProbe.endWatch(token, true));
        for (long start = System.nanoTime(); report.isEmpty(); ) {
            LockSupport.parkNanos(1_000_000);
            report = accepted(PprofProbe.endWatch(token, System.nanoTime() - start < PATIENCE_NANOS));
        }
        return report;
    }

    /** The agent's refusal starts with an exclamation mark. */
    private static String accepted(String reply) {
        if (reply == null || reply.startsWith("!")) {
            throw new IllegalStateException("pprof-jvm: " + (reply == null ? "the agent failed" : reply.substring(1)));
        }
        return reply;
    }
}
