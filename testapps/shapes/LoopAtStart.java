// A jump back to offset 0 is not another call, also once the running loop is compiled.
package app;

public class LoopAtStart {
    static int failures;

    // expect countDown 3
    static long countDown(int n, long sum) {
        while (n > 0) sum += step(n--);
        return sum;
    }

    // expect step 600000
    // edge countDown step 600000
    static int step(int n) {
        return n & 3;
    }

    // expect halve 3
    static int halve(int n) {
        do {
            n /= 2;
        } while (n > 10);
        return n;
    }

    // A try block that starts at offset 0 too.
    // expect retry 3
    static int retry() {
        while (true) {
            try {
                return flaky();
            } catch (IllegalStateException e) {
                continue;
            }
        }
    }

    // expect flaky 15
    // edge retry flaky 15
    static int flaky() {
        if (++failures % 5 != 0) throw new IllegalStateException();
        return failures;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3; i++) System.out.println(countDown(200_000, i) + " " + halve(1000 << i) + " " + retry());
    }
}
