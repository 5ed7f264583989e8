package support;

public final class Work {
    private Work() {}

    /** Uses this much CPU time, also on a crowded machine: a long gap between two clock reads does not count. */
    public static void burn(long milliseconds) {
        for (long left = milliseconds * 1_000_000, last = System.nanoTime(); left > 0; ) {
            long now = System.nanoTime();
            left -= Math.min(now - last, 50_000);
            last = now;
        }
    }

    public static void sleep(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void runAll(Thread... threads) throws InterruptedException {
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }
}
