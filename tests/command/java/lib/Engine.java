package lib;

public final class Engine implements Runnable {
    private final int millis;
    private final Runnable callback;
    private static volatile long sink;

    public Engine(int millis, Runnable callback) {
        this.millis = millis;
        this.callback = callback;
    }

    @Override
    public void run() {
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end; ) {
            for (int i = 0; i < 1000; i++) {
                sink++;
            }
        }
        callback.run();
    }

    /** Calls {@code cog} a thousand times for each unit. */
    public static long turn(int thousands) {
        long total = 0;
        for (int i = 0; i < thousands; i++) {
            total += gear(total);
        }
        return total;
    }

    static long gear(long total) {
        for (int i = 0; i < 1000; i++) {
            total = cog(total);
        }
        return total;
    }

    static long cog(long total) {
        return total * 31 + 1;
    }
}
