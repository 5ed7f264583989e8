// Threads made in C attach to the JVM, call Java, detach and attach again.
// jvm -Dlibrary={native}
package app;

import java.util.concurrent.atomic.AtomicLong;

public class NativeThreads {
    static final AtomicLong TOTAL = new AtomicLong();

    /** Four threads each attach five times, and call back a hundred times while attached. */
    static native void callFromNewThreads();

    /** Calls back a hundred times. */
    static native void callFromThisThread();

    // expect callBack 2100
    // edge - callBack 2000
    // edge main callBack 100
    static void callBack(int n) {
        TOTAL.addAndGet(n);
        // The C code clears it.
        if (n % 10 == 0) throw new IllegalStateException();
    }

    public static void main(String[] args) {
        System.load(System.getProperty("library"));
        callFromNewThreads();
        callFromThisThread();
        System.out.println(TOTAL);
    }
}
