// The agent calls nothing that a Thread subclass can override, and takes no stack size for its own data.
package app;

import support.Work;

public class ThreadSubclasses {
    // expect $Liar.getId 0
    // expect $Liar.hashCode 0
    // expect $Liar.equals 0
    // expect $Liar.toString 0
    // expect $Liar.getState 0
    // expect $Liar.getStackTrace 0
    static class Liar extends Thread {
        Liar(long stackSize) {
            super(null, null, "", stackSize);
        }

        @Override
        public long getId() {
            return 1;
        }

        @Override
        public int hashCode() {
            throw new AssertionError();
        }

        @Override
        public boolean equals(Object other) {
            return true;
        }

        @Override
        public String toString() {
            throw new AssertionError();
        }

        @Override
        public State getState() {
            return State.TERMINATED;
        }

        @Override
        public StackTraceElement[] getStackTrace() {
            throw new AssertionError();
        }

        // expect $Liar.run 13
        @Override
        public void run() {
            for (int i = 0; i < 10_000; i++) work(i);
            setName("renamed\n\u0000\ud800");
            Work.sleep(10);
        }
    }

    // expect work 130000
    // edge $Liar.run work 130000
    static int work(int n) {
        return Integer.signum(n);
    }

    public static void main(String[] args) throws Exception {
        long[] stackSizes = {
            0, 1, -1, -2, -4096, Long.MIN_VALUE, Long.MIN_VALUE + 4096, 0x8000_7f00_0000_0000L,
            0xffff_8100_0000_0000L, 0xc000_0000_0000_0001L, (1 << 20) + 1, 1L << 30,
        };
        Thread[] threads = new Thread[stackSizes.length];
        for (int i = 0; i < threads.length; i++) threads[i] = new Liar(stackSizes[i]);
        Work.runAll(threads);
        // A thread object that is never started runs on its caller's thread.
        new Liar(-8).run();
        System.out.println("done");
    }
}
