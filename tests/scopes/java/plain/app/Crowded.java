package app;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Has many classes whose initialisers have run. Runs a job for each line of its input. */
public class Crowded {
    static final List<Class<?>> KEPT = new ArrayList<>();
    static final ExecutorService POOL = Executors.newSingleThreadExecutor();

    static class Bystander {
        static final Object VALUE = new Object();
    }

    static class Jobs {
        static void job() throws Exception {
            POOL.submit(() -> Work.sink = new byte[1 << 20].clone().length).get();
        }
    }

    public static void main(String[] args) throws Exception {
        URL[] path = {Crowded.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < 200; i++) KEPT.add(Class.forName("app.Crowded$Bystander", true, new URLClassLoader(path, null)));
        Jobs.job();
        System.out.println("ready");
        for (BufferedReader in = new BufferedReader(new InputStreamReader(System.in)); in.readLine() != null; ) {
            Jobs.job();
            System.out.println("done");
        }
        System.exit(0);
    }
}
