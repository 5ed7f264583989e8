// As in OSGi, a bundle's loader passes on java.* alone, and notices every class that it is asked for.
package app;

import java.io.IOException;
import java.util.TreeSet;
import java.util.function.IntSupplier;
import support.BytesLoader;

public class Bundles {
    public static class Service implements IntSupplier {
        // expect $Service.getAsInt 2
        // edge main $Service.getAsInt 2
        @Override
        public int getAsInt() {
            int sum = 0;
            for (int i = 0; i < 50; i++) sum += Helper.weigh(i);
            return sum;
        }
    }

    public static class Helper {
        // expect $Helper.weigh 100
        // edge $Service.getAsInt $Helper.weigh 100
        public static int weigh(int n) {
            return Integer.bitCount(n);
        }
    }

    static class Bundle extends ClassLoader {
        final TreeSet<String> requests = new TreeSet<>();

        Bundle() {
            super(null);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("java.")) return Class.forName(name, false, null);
            requests.add(name);
            try {
                byte[] bytes = BytesLoader.bytesOf(name);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 2; i++) {
            Bundle bundle = new Bundle();
            Object service = bundle.loadClass("app.Bundles$Service").getConstructor().newInstance();
            System.out.println(((IntSupplier) service).getAsInt() + " " + bundle.requests);
        }
    }
}
