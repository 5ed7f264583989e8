import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** One problem of each kind, each for a set CPU time, and a library with a slow start. */
public class Depot {
    static final Object LOCK = new int[0];
    static volatile long sink;

    public static void main(String[] args) throws Exception {
        Library.serve(300, Depot::dedupe);
        Library.serve(400, Depot::render);
        Library.serve(300, Depot::parse);
        Library.serve(300, Depot::load);
        for (int order = 0; order < 5; order++) {
            restock(order == 3 ? 3 : 0);
        }
        for (int i = 0; i < 3; i++) {
            new Thread(Depot::reserve, "depot-reservations-pool-127.0.0.1-worker-" + i).start();
        }
    }

    static void dedupe() {
        List<String> seen = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            String name = Integer.toString(i);
            if (!seen.contains(name)) {
                seen.add(name);
            }
        }
    }

    static void render() {
        for (int i = 0; i < 500; i++) {
            String row = String.format("%05d row", i);
            sink += row.replaceAll("\\s+", "_").length();
        }
    }

    static void parse() {
        for (int i = 0; i < 500; i++) {
            try {
                sink += Integer.parseInt("x");
            } catch (NumberFormatException expected) {
                sink++;
            }
        }
    }

    static void load() {
        for (int i = 0; i < 200; i++) {
            sink += Library.read();
        }
    }

    static void restock(int retries) throws InterruptedException {
        Thread.sleep(2);
        for (int i = 0; i < retries; i++) {
            Library.sleep();
        }
    }

    static void reserve() {
        synchronized (LOCK) {
            Library.sleep();
        }
    }
}

class Library {
    static {
        serve(100, () -> Depot.sink += new java.math.BigInteger("7").pow(5000).bitLength());
    }

    static void serve(int cpuMillis, Runnable request) {
        long end = cpuTime() + cpuMillis * 1_000_000L;
        for (int requests = 0; requests < 20 || cpuTime() < end; requests++) {
            request.run();
        }
    }

    static long cpuTime() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static int read() {
        try (FileInputStream in = new FileInputStream("pom.xml")) {
            return in.read();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    static void sleep() {
        try {
            Thread.sleep(200);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
