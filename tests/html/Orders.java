/** Recursion, two callers of one method, a callback through a library, and a sleep. */
public class Orders {
    static long sum;

    public static void main(String[] args) throws InterruptedException {
        for (int order = 0; order < 20; order++) {
            split(3);
            Library.call(Orders::callback);
        }
        Thread.sleep(100);
    }

    static void split(int depth) {
        price();
        if (depth > 0) {
            split(depth - 1);
        }
    }

    static void callback() {
        price();
    }

    static void price() {
        for (int i = 0; i < 1_000_000; i++) {
            sum = sum * 31 + i;
        }
    }

    static class Library {
        static void call(Runnable callback) {
            for (int i = 0; i < 5_000_000; i++) {
                sum = sum * 31 + i;
            }
            callback.run();
        }
    }
}
