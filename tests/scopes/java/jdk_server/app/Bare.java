package app;

import static app.Http.ask;

import com.sun.net.httpserver.*;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Scanner;
import java.util.concurrent.*;

/** The JDK's server. It sends itself the same requests at the start, and for each line of its input. */
public class Bare {
    static void answer(HttpExchange exchange, int steps) {
        try {
            byte[] body = Http.tick(steps).getBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.getResponseBody().close();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        ExecutorService worker = Executors.newSingleThreadExecutor(), helper = Executors.newSingleThreadExecutor();
        server.setExecutor(worker);
        server.createContext("/books", it -> answer(it, 10)).getFilters().add(new Filter() {
            public String description() { return "one step"; }

            public void doFilter(HttpExchange exchange, Chain chain) throws IOException {
                Work.tick(1);
                chain.doFilter(exchange);
            }
        });
        server.createContext("/later", it -> helper.execute(() -> { Http.pause(100); answer(it, 20); }));
        server.createContext("/busy", it -> { Work.spin(200); answer(it, 0); });
        server.createContext("/broken", it -> { throw new IOException("meant"); });
        server.start();
        Http.port = server.getAddress().getPort();
        Scanner input = new Scanner(System.in);
        int round = 0;
        do {
            ask(200, "GET /books/1", "GET /books/2", "SECRET /books/3", "POST /later/4", "GET /busy");
            ask(404, "GET /secret/5");
            Http.send("GET /broken").getInputStream().read();
            helper.submit(() -> {}).get();
            worker.submit(() -> {}).get();
            System.out.println("round " + ++round);
        } while (input.hasNextLine() && !input.nextLine().isEmpty());
        System.exit(0);
    }
}
