// Exact mode keeps each call's duration: of 200 calls, 190 take no time, 9 take 10 ms and one takes 80 ms.
package app;

import support.Work;

public class Percentiles {
    // expect respond 200
    // durations min(respond) < 1ms
    // durations p50(respond) < 1ms
    // durations 9ms < p99(respond)
    // durations p99(respond) < max(respond)
    // durations 79ms < max(respond)
    static void respond(int request) {
        Work.burn(request == 100 ? 80 : request % 20 == 0 ? 10 : 0);
    }

    // A call that ends in an exception has a duration too.
    // expect fail 1
    // durations 19ms < min(fail)
    // durations max(fail) + 170ms < max(main)
    static void fail() {
        Work.sleep(20);
        throw new IllegalStateException("failed");
    }

    public static void main(String[] args) {
        try {
            fail();
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
        for (int i = 0; i < 200; i++) respond(i);
    }
}
