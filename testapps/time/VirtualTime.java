// A virtual thread takes its frames along, so a parked one gets none of the time of those that run after it.
// jdk 21
// jvm -Djdk.virtualThreadScheduler.parallelism=2
package app;

import support.Work;

public class VirtualTime {
    // expect sleeper 20
    // time 3 * total(sleeper) < total(worker)
    // durations 239ms < min(sleeper)
    static void sleeper() {
        for (int i = 0; i < 3; i++) Work.sleep(80);
    }

    // Its time comes after it has been away, and is still under it.
    // expect worker 10
    // time total(crunch) < total(worker) + 1ms
    // time total(worker) < 2 * total(crunch)
    static void worker() {
        for (int i = 0; i < 5; i++) {
            Work.sleep(1);
            crunch();
        }
    }

    // expect crunch 50
    // edge worker crunch 50
    static void crunch() {
        Work.burn(10);
    }

    // Its waiting is far longer than its work, and is not taken off that.
    // expect napper 10
    // time 10ms < total(napper)
    static void napper() {
        Work.burn(10);
        java.util.concurrent.locks.LockSupport.parkNanos(300_000_000);
    }

    public static void main(String[] args) throws Exception {
        // The first sleep loads the scheduler's classes, which would be time of its own.
        Work.runAll(Thread.ofVirtual().unstarted(() -> Work.sleep(1)));
        Thread[] threads = new Thread[40];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Thread.ofVirtual().unstarted(i < 20 ? VirtualTime::sleeper : i < 30 ? VirtualTime::worker : VirtualTime::napper);
        }
        Work.runAll(threads);
        System.out.println("done");
    }
}
