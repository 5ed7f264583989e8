package live;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.concurrent.atomic.AtomicLong;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** "serve DIRECTORY" runs Tomcat on loopback; "load PORT" sends it requests. Both end with their stdin. */
public class Shop {
    public static class Square extends HttpServlet {
        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            long number = Long.parseLong(request.getParameter("n"));
            response.getWriter().println(number * number);
        }
    }

    static void serve(String directory) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(directory);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", directory);
        Tomcat.addServlet(context, "square", new Square());
        context.addServletMappingDecoded("/", "square");
        tomcat.start();
        System.out.println(tomcat.getConnector().getLocalPort() + " ready");
        System.in.read();
    }

    static void request(String port, long number) throws IOException {
        URL url = new URL("http://127.0.0.1:" + port + "/?n=" + number);
        HttpURLConnection connection = (HttpURLConnection) url.openConnection(java.net.Proxy.NO_PROXY);
        connection.setReadTimeout(30_000);
        // The JDK would silently repeat a failed GET, but not a POST.
        connection.setRequestMethod("POST");
        connection.setDoOutput(true);
        connection.setFixedLengthStreamingMode(0);
        try (BufferedReader body = new BufferedReader(new InputStreamReader(connection.getInputStream()))) {
            String answer = body.readLine();
            if (!String.valueOf(number * number).equals(answer)) throw new IOException("the answer " + answer);
        }
    }

    static void load(String port) throws Exception {
        AtomicLong sent = new AtomicLong(), failed = new AtomicLong();
        for (int i = 0; i < 4; i++) {
            Thread client = new Thread(() -> {
                while (true) {
                    try {
                        request(port, sent.incrementAndGet());
                    } catch (IOException e) {
                        if (failed.incrementAndGet() < 5) e.printStackTrace();
                    }
                }
            });
            client.setDaemon(true);
            client.start();
        }
        while (sent.get() < 2_000) Thread.sleep(10);
        System.out.println("ready");
        System.in.read();
        System.out.println(sent + " requests, " + failed + " failed");
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("serve")) serve(args[1]);
        else load(args[1]);
        System.exit(0);
    }
}
