// A method that is on the stack many times has its total time once, and none after an exception left it.
package app;

import support.Work;

public class Recursion {
    // expect ping 21
    // time total(ping) < total(main)
    // time total(main) < 5 * total(ping)
    static void ping(int depth) {
        if (depth > 0) pong(depth);
        Work.burn(150);
        throw new IllegalStateException("bottom");
    }

    // expect pong 20
    // time total(pong) < total(main)
    static void pong(int depth) {
        ping(depth - 1);
    }

    // expect afterwards 1
    // time total(ping) + total(afterwards) < total(main) + 1ms
    // time total(main) < 5 * total(afterwards)
    static void afterwards() {
        Work.burn(150);
    }

    public static void main(String[] args) {
        try {
            ping(20);
        } catch (IllegalStateException e) {
            afterwards();
            System.out.println(e.getMessage());
        }
    }
}
