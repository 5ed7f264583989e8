// Without continuations, each virtual thread is a kernel thread that agents are not told of.
// jdk 21
// jvm -XX:+UnlockExperimentalVMOptions -XX:-VMContinuations
package app;

import java.util.ArrayList;
import java.util.List;

public class KernelVirtualThreads {
    // expect step 4000000
    static int step(int n) {
        return Integer.rotateLeft(n, 3) + 1;
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        int[] results = new int[4];
        for (int t = 0; t < results.length; t++) {
            int mine = t;
            threads.add(Thread.startVirtualThread(() -> {
                for (int i = 0; i < 1_000_000; i++) results[mine] = step(results[mine]);
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(results[0] + results[3]);
    }
}
