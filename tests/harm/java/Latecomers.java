import java.util.concurrent.Semaphore;

/** Ends while daemons go on starting threads, with negative stack sizes, which Java takes for the default. */
public class Latecomers {
    static final long[] SIZES = {Long.MIN_VALUE, -1L << 45, -123_456_789_012_345L};
    static final Semaphore RAN = new Semaphore(0);

    static void startOneAfterAnother(long size) {
        while (true) {
            Thread thread = new Thread(null, () -> RAN.release(), "latecomer", size);
            thread.start();
            while (thread.isAlive()) Thread.yield();
        }
    }

    public static void main(String[] args) throws Exception {
        for (long size : SIZES) {
            Thread daemon = new Thread(() -> startOneAfterAnother(size));
            daemon.setDaemon(true);
            daemon.start();
        }
        RAN.acquire(100);
        System.out.println("ending");
    }
}
