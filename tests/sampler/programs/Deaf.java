package app;

/** Arguments: the library of signals.c, and how the sampler loses its stacks. Prints the CPU time spent after that. */
public class Deaf {
    static volatile long spent;

    static native void lose(boolean isBlocked, boolean isIgnored);

    static void work(long ns) {
        long start = Busy.cpu();
        while (Busy.cpu() < start + ns) Busy.spin(100_000);
        spent += Busy.cpu() - start;
    }

    static void onThread(long stackSize, Runnable task) throws InterruptedException {
        Thread thread = new Thread(null, task, "deaf", stackSize);
        thread.start();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        if (args[1].equals("deep")) {
            // More than the sampler copies.
            onThread(64 << 20, () -> Busy.descend(70_000, () -> work(2_000_000_000)));
        } else {
            lose(args[1].startsWith("blocked"), args[1].equals("ignored"));
            if (!args[1].equals("blocked in brief threads")) work(1_500_000_000);
            while (spent < 1_500_000_000) onThread(0, () -> work(30_000_000));
        }
        System.out.println("work " + spent);
    }
}
