// Counters move once several threads have used them, while code that was compiled before still counts in the old place.
// jvm -Xbatch
package app;

public class Relay {
    // expect step 600100
    // edge leg step 600000
    // edge stroll step 100
    static int step(int n) {
        return n % 3 == 0 ? n + 1 : n * 2;
    }

    // expect leg 600
    static int leg() {
        int sum = 0;
        for (int i = 0; i < 1000; i++) sum += step(i);
        return sum;
    }

    static int stroll() {
        int sum = 0;
        for (int i = 0; i < 10; i++) sum += step(i);
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        int[] sum = new int[1];
        for (int i = 0; i < 100; i++) sum[0] += leg();
        for (int runner = 0; runner < 10; runner++) {
            Thread thread = new Thread(() -> {
                sum[0] += stroll();
                for (int i = 0; i < 50; i++) sum[0] += leg();
            });
            thread.start();
            thread.join();
        }
        System.out.println(sum[0]);
    }
}
