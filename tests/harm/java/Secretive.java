import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Runs a job from a loader that gives out no resource, and prints what that loader was asked for. */
public class Secretive extends ClassLoader {
    public abstract static class Base {
        public abstract void work();
    }

    public static class Job extends Base {
        public void work() {}
    }

    static final ThreadLocal<String> HEIRLOOM = new InheritableThreadLocal<String>() {
        @Override
        protected String childValue(String value) {
            System.out.println("inherited");
            return value;
        }
    };

    Secretive() {
        super(null);
    }

    static class Policy {
        static boolean allows(String name) {
            return !name.isEmpty();
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("java.") && !Policy.allows(name)) throw new ClassNotFoundException(name);
        return super.loadClass(name, resolve);
    }

    @Override
    public URL getResource(String name) {
        System.out.println("resource " + name);
        return null;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        System.out.println("class " + name);
        try {
            byte[] bytes = Files.readAllBytes(Paths.get(getSystemResource(name.replace('.', '/') + ".class").toURI()));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (Exception failure) {
            throw new ClassNotFoundException(name, failure);
        }
    }

    public static void main(String[] args) throws Exception {
        if (!System.getProperty("java.version").startsWith("1.")) HEIRLOOM.set("kept");
        Class<?> type = new Secretive().loadClass("Secretive$Job");
        type.getMethod("work").invoke(type.getConstructor().newInstance());
    }
}
