package live;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Two threads of a pool compute without a break: one in a single call, and one in many. */
public class Marathon {
    static volatile long steps;
    static volatile long sprints;
    static volatile long sink;

    static class Endless implements Runnable {
        public void run() {
            for (long state = 1; ; steps++) sink = state = Helper.mix(state);
        }
    }

    static class Helper {
        static long mix(long state) {
            return state * 31 ^ state >>> 7;
        }
    }

    static class Sprint implements Runnable {
        final ExecutorService pool;

        Sprint(ExecutorService pool) {
            this.pool = pool;
        }

        public void run() {
            long state = sprints++;
            for (long i = 0; i < 100_000; i++) state = state * 31 ^ state >>> 7;
            sink = state;
            pool.execute(this);
        }
    }

    public static void main(String[] args) throws Exception {
        Executors.newSingleThreadExecutor().submit(new Endless());
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.execute(new Sprint(pool));
        while (steps < 5_000_000 || sprints < 1_000) Thread.sleep(10);
        System.out.println("ready");
        System.in.read();
        System.exit(0);
    }
}
