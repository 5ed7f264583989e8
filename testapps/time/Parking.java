// The agent's work on a virtual thread's earlier calls is not the time of the method that parks it.
// jdk 21
// jvm -Djdk.virtualThreadScheduler.parallelism=1
package app;

import support.Work;

public class Parking {
    // expect alone 20000
    static void alone() {
        Thread.yield();
    }

    // expect afterCalls 20000
    // durations p50(afterCalls) < 2 * p50(alone)
    static void afterCalls() {
        Thread.yield();
    }

    // expect leaf 1600000
    static void leaf() {}

    static void turns() {
        for (int turn = 0; turn < 20_000; turn++) {
            alone();
            for (int i = 0; i < 80; i++) leaf();
            afterCalls();
        }
    }

    public static void main(String[] args) throws Exception {
        Work.runAll(Thread.ofVirtual().unstarted(Parking::turns));
        System.out.println("done");
    }
}
