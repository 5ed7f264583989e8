package demo;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A shop with two endpoints on loopback, with a client that asks for ten seconds. One of them leaks. */
public final class Service {
    private static final long RUN_NANOS = 10_000_000_000L;
    private static final int[] CENTS = IntStream.range(100, 50_000).toArray();
    private static final List<byte[]> RECEIPTS = new ArrayList<>();

    static void order() {
        RECEIPTS.add(new byte[20_000]);
    }

    static long price() {
        return IntStream.of(CENTS).asLongStream().sum();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        serve(server, "/price", Service::price);
        serve(server, "/order", Service::order);
        server.start();
        long start = System.nanoTime();
        while (System.nanoTime() - start < RUN_NANOS) {
            ask(server.getAddress(), "/price");
            ask(server.getAddress(), "/order");
            Thread.sleep(2);
        }
        server.stop(0);
    }

    private static void serve(HttpServer server, String path, Runnable work) {
        server.createContext(path, exchange -> {
            work.run();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
    }

    private static void ask(InetSocketAddress server, String path) throws IOException {
        URL url = new URL("http", server.getHostString(), server.getPort(), path);
        url.openConnection(Proxy.NO_PROXY).getInputStream().close();
    }
}
