package pprof;

/** Repeats a piece of code until the sample buffer ends about half full, with the timeline command's defaults. */
final class Calibration {
    private static final long INITIAL_NANOS = 10_000_000;
    private static final long FINEST_NANOS = 10_000;
    private static final int MAX_ROUNDS = 6;
    private static final double MAX_INFLATION = 10;
    private static final double MAX_STEP = 8;

    private Calibration() {}

    /** Writes the last round to the files, and returns the interval that it achieved. */
    static long record(Runnable code, String[] files) {
        long own = Agent.status().number("interval_ns");
        try {
            long achieved = calibrate(code);
            Agent.dump(files);
            return achieved;
        } finally {
            // Only a start sets the interval.
            Agent.start(own);
            Agent.stop();
        }
    }

    private static long calibrate(Runnable code) {
        long asked = INITIAL_NANOS;
        long floor = FINEST_NANOS;
        long lastGood = asked;
        long baseline = 0;
        for (int round = 1; ; round++) {
            long took = runOnce(code, asked);
            baseline = round == 1 ? took : baseline;
            Reply status = Agent.status();
            long achieved = status.number("timeline_interval_ns");
            double fill = (double) status.number("timeline_slots_used") / Math.max(1, status.number("timeline_slots"));
            boolean thinned = status.number("timeline_thinned") > 0;

            long next;
            if (took > baseline * MAX_INFLATION) {
                // The slow round has replaced the good one, so the last must be at an interval known to be good.
                next = floor = round + 1 == MAX_ROUNDS ? lastGood : (long) Math.sqrt((double) asked * lastGood);
            } else if (thinned || fill > 0.7) {
                next = (long) Math.max(achieved * fill / 0.5, asked * 1.25);
            } else {
                lastGood = asked;
                next = fill >= 0.35 ? asked : (long) Math.max(floor, asked * Math.max(fill / 0.5, 1 / MAX_STEP));
            }
            if (next == asked || round == MAX_ROUNDS) {
                return achieved;
            }
            asked = next;
        }
    }

    private static long runOnce(Runnable code, long intervalNanos) {
        Agent.stop();
        Agent.reset();
        Agent.start(intervalNanos);
        try {
            long started = System.nanoTime();
            code.run();
            return System.nanoTime() - started;
        } finally {
            Agent.stop();
        }
    }
}
