// The profile is taken after the hooks have run, also when main dies of an exception.
// exit 1
package app;

import support.Work;

public class ShutdownHooks {
    // This class is first loaded during the shutdown.
    static class Journal {
        // expect $Journal.flush 3000
        // edge hook $Journal.flush 3000
        static int flush(int n) {
            return Integer.bitCount(n);
        }
    }

    // expect hook 3
    // edge - hook 3
    static void hook() {
        Work.sleep(50);
        int sum = 0;
        for (int i = 0; i < 1000; i++) sum += Journal.flush(i);
        System.out.println(sum);
    }

    // expect handle 1
    // edge - handle 1
    static void handle(Thread thread, Throwable failure) {
        failure.printStackTrace(System.out);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3; i++) Runtime.getRuntime().addShutdownHook(new Thread(ShutdownHooks::hook));
        Thread.setDefaultUncaughtExceptionHandler(ShutdownHooks::handle);
        throw new IllegalStateException("uncaught");
    }
}
