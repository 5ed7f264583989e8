// The program finds the same threads, properties and interrupt status, and keeps its streams and exit code.
// exit 7
package app;

import java.util.TreeSet;

public class Surroundings {
    // expect work 1
    static boolean work() {
        return Thread.currentThread().isInterrupted();
    }

    public static void main(String[] args) throws Exception {
        Thread.currentThread().interrupt();
        System.out.println(work() + " " + Thread.interrupted());
        System.out.println(Thread.activeCount() + " " + new Thread().getName());
        System.out.println(new TreeSet<>(System.getProperties().stringPropertyNames()));
        System.out.println(new TreeSet<>(System.getenv().keySet()));
        System.out.println(System.in.read());
        System.err.println("on stderr");
        System.out.print("no newline at the end");
        System.out.close();
        System.exit(7);
    }
}
