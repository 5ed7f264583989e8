package app;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** A client on a bare socket, so that it can make up verbs and go away. */
final class Http {
    static int port;
    /** For a thread that belongs to no request, like a driver's. */
    static final BlockingQueue<Runnable> CALLBACKS = new LinkedBlockingQueue<>();

    static void startCallbacks() {
        Thread thread = new Thread(() -> {
            try {
                while (true) CALLBACKS.take().run();
            } catch (InterruptedException stopped) {
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    /** Sends them all at once, on one connection. */
    static Socket send(String... requests) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < requests.length; i++) {
            text.append(requests[i]).append(" HTTP/1.1\r\nHost: localhost\r\nAccept: text/html, */*\r\nContent-Length: 0\r\n");
            text.append(i + 1 == requests.length ? "Connection: close\r\n\r\n" : "\r\n");
        }
        Socket socket = new Socket(InetAddress.getByName("127.0.0.1"), port);
        socket.getOutputStream().write(text.toString().getBytes());
        return socket;
    }

    static void expect(int status, Socket sent) throws IOException {
        try (Socket socket = sent) {
            ByteArrayOutputStream answer = new ByteArrayOutputStream();
            byte[] buffer = new byte[4096];
            for (int count; (count = socket.getInputStream().read(buffer)) > 0; ) answer.write(buffer, 0, count);
            if (!answer.toString().startsWith("HTTP/1.1 " + status)) throw new AssertionError(answer);
        }
    }

    static void ask(int status, String... requests) throws IOException {
        for (String request : requests) expect(status, send(request));
    }

    static String tick(int times) {
        Work.tick(times);
        return "done";
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
