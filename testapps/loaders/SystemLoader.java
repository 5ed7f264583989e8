// A custom system loader is the program's code, and runs while the JVM is still starting.
// jvm -Xshare:off -Djava.system.class.loader=app.SystemLoader$Loader
// agentpath only since this loader takes no Java agent
// unjudged since its loader is made before the JVM sends any step
package app;

public class SystemLoader {
    public static class Loader extends ClassLoader {
        int requests;

        // expect $Loader.<init> 1
        public Loader(ClassLoader parent) {
            super(parent);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            requests++;
            return super.loadClass(name, resolve);
        }
    }

    // expect main 1
    public static void main(String[] args) throws Exception {
        Loader loader = (Loader) ClassLoader.getSystemClassLoader();
        for (int i = 0; i < 5; i++) System.out.println(loader.loadClass("java.util.BitSet"));
        System.out.println(loader.requests);
        System.err.println("expect $Loader.loadClass " + loader.requests);
    }
}
