package app;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.util.concurrent.Executors;
import java.util.concurrent.ExecutorService;

/** Each request hands its answer to a pool of one thread, which for one of them is busy with something else. */
public class Deferred {
    static Object answer(HttpExchange exchange) throws Exception {
        exchange.sendResponseHeaders(200, -1);
        exchange.close();
        return null;
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        java.util.concurrent.Semaphore arrived = new java.util.concurrent.Semaphore(0);
        server.createContext("/later", exchange -> {
            pool.submit(() -> answer(exchange));
            arrived.release();
        });
        server.start();
        for (int request = 0; request < 7; request++) {
            if (request == 4) pool.submit(() -> { arrived.acquire(5); Thread.sleep(1500); return null; });
            new URL("http", server.getAddress().getHostString(), server.getAddress().getPort(), "/later").openStream().close();
        }
        server.stop(0);
        pool.shutdown();
    }
}
