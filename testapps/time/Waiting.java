// An idle pool, a sleep, a contended lock and a blocked socket read are waiting, although the last is RUNNABLE.
package app;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import support.Work;

public class Waiting {
    static final BlockingQueue<String> JOBS = new LinkedBlockingQueue<>();
    static final Object LOCK = new Object();

    // expect idle 4
    // time 5 * total(idle) < waiting(idle)
    // time 2 * total(idle) < total(busy)
    static String idle() throws InterruptedException {
        return JOBS.take();
    }

    // expect read 1
    // time 5 * total(read) < waiting(read)
    static int read(Socket socket) throws Exception {
        return socket.getInputStream().read();
    }

    // expect doze 1
    // time 5 * total(doze) < waiting(doze)
    static Void doze() throws InterruptedException {
        Thread.sleep(1000);
        return null;
    }

    // expect blocked 1
    // time 5 * total(blocked) < waiting(blocked)
    static int blocked() {
        synchronized (LOCK) {
            return JOBS.size();
        }
    }

    // expect busy 1
    static void busy() {
        Work.burn(300);
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback);
                Socket client = new Socket(loopback, server.getLocalPort());
                Socket peer = server.accept()) {
            synchronized (LOCK) {
                for (int i = 0; i < 4; i++) pool.submit(Waiting::idle);
                pool.submit(() -> read(client));
                pool.submit(Waiting::doze);
                pool.submit(Waiting::blocked);
                busy();
                // The end of a wait is known only to the nearest sample, which may be late.
                Thread.sleep(700);
            }
            for (int i = 0; i < 4; i++) JOBS.add("stop");
            peer.getOutputStream().write(1);
            pool.shutdown();
            System.out.println(pool.awaitTermination(5, TimeUnit.MINUTES));
        }
    }
}
