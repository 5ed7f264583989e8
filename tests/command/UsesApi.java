import pprof.Pprof;

public final class UsesApi {
    static volatile long sink;
    static int runs;

    public static void main(String[] args) {
        System.out.println("available " + Pprof.isAvailable());
        ticks(1);
        Pprof.start();
        ticks(20);
        Pprof.stop();
        ticks(300);
        Pprof.dump("a, \"b\" \\.json");
        Pprof.reset();
        Pprof.start();
        ticks(4000);
        Pprof.dump("second.json");
        try {
            Pprof.dump("no \"such\"/directory.json");
        } catch (IllegalStateException refused) {
            System.out.println(refused.getMessage());
        }
        long nanos = Pprof.timeline(UsesApi::work, "timeline.json").toNanos();
        System.out.println("runs " + runs + "\nnanos " + nanos);
        try {
            Pprof.timeline(() -> { throw new ArithmeticException("passed on"); }, "never.json");
        } catch (ArithmeticException thrown) {
            System.out.println(thrown.getMessage());
        }
    }

    static void work() {
        runs++;
        for (long end = System.nanoTime() + 60_000_000; System.nanoTime() < end; ) {
            sink++;
        }
    }

    static void ticks(int count) {
        for (int i = 0; i < count; i++) {
            tick();
        }
    }

    static void tick() {
        sink++;
    }
}
