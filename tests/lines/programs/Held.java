import java.net.URL;
import java.net.URLClassLoader;

/** Exits under a brief call, from a class loader. */
public class Held {
    static class Late {}

    public static class Inside implements Runnable {
        private boolean isLate() {
            return (Object) this instanceof Late;
        }

        @Override
        public void run() {
            isLate();
        }
    }

    public static void main(String[] args) throws Exception {
        URL[] path = {Held.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader(path, null) {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                if (name.endsWith("Late")) System.exit(0);
                return super.loadClass(name);
            }
        };
        ((Runnable) loader.loadClass("Held$Inside").getConstructor().newInstance()).run();
    }
}
