package bench;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.apache.catalina.startup.Tomcat;

/** {@code bench.Server DIRECTORY}: Tomcat answers a fixed number of requests from one client on loopback. */
public final class Server {
    private static final int REQUESTS = 20_000;

    public static final class Greeter extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setContentType("text/plain");
            response.getWriter().print("hello " + request.getParameter("name") + "$");
        }
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(args[0]);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
        tomcat.getConnector().setProperty("maxKeepAliveRequests", "-1");
        Tomcat.addServlet(tomcat.addContext("", null), "greeter", new Greeter()).addMapping("/");
        tomcat.start();
        System.out.println(ask(tomcat.getConnector().getLocalPort()));
        System.exit(0);
    }

    /** Returns the bytes received. */
    private static long ask(int port) throws IOException {
        long received = 0;
        byte[] buffer = new byte[4096];
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(60_000);
            InputStream in = socket.getInputStream();
            for (int i = 0; i < REQUESTS; i++) {
                String request = "GET /?name=" + i + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
                socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
                int length;
                do {
                    length = in.read(buffer);
                    received += length;
                } while (buffer[length - 1] != '$');
            }
        }
        return received;
    }
}
