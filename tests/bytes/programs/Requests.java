package app;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Small programs, each named by its argument. */
public class Requests {
    static Object kept;

    static void big() { for (int i = 0; i < 200; i++) kept = new StringBuilder(1_000_000); }
    static void small() { for (int i = 0; i < 1_000_000; i++) kept = new Point(i, i); }

    static final class Point {
        final long x, y;

        Point(long x, long y) { this.x = x; this.y = y; }
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
        long length() { return Math.abs(x) + Math.abs(y); }
    }

    /** The JIT removes all these objects. */
    static long temporaries(List<Point> points) {
        long sum = 0;
        for (Point point : points) sum += point.plus(new Point(1, 2)).plus(point).length();
        return sum;
    }

    static void labels() throws Exception {
        Thread worker = new Thread(Requests::big, "worker");
        worker.start();
        worker.join();
        System.out.println("small " + Sizes.bytesOf(Requests::small));
    }

    /** Every one of these arrays is sampled. */
    static void forgets() {
        List<WeakReference<byte[]>> arrays = new ArrayList<>();
        for (int i = 0; i < 20; i++) arrays.add(new WeakReference<>(new byte[1_000_000]));
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        System.out.println("collections " + collectors.stream().mapToLong(it -> it.getCollectionCount()).sum());
        System.gc();
        System.out.println("held " + arrays.stream().filter(it -> it.get() != null).count());
    }

    static void escapes() {
        List<Point> points = new ArrayList<>();
        for (int i = 0; i < 100; i++) points.add(new Point(i, -i));
        Runnable round = () -> { for (int i = 0; i < 30_000; i++) kept = new long[] {temporaries(points)}; };
        round.run();
        System.out.println("warm " + Sizes.bytesOf(round));
    }

    static void serves() throws Exception {
        System.out.println("ready");
        for (int round = 1, read; (read = System.in.read()) >= 0; ) {
            if (read == '\n') System.out.println("round " + round++ + " " + Sizes.bytesOf(Requests::big));
        }
    }

    public static void main(String[] args) throws Exception {
        Requests.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
