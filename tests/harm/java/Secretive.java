import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;
import junit.framework.TestCase;
import org.junit.platform.commons.annotation.Testable;

/** Runs two tests from a loader that gives out no resource, and prints what that loader was asked for. */
public class Secretive extends ClassLoader {
    @Testable
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Check {}

    @Check
    @Retention(RetentionPolicy.RUNTIME)
    public @interface QuickCheck {}

    public static class Modern {
        @QuickCheck
        public void checks() {}

        public void testOnlyByName() {}
    }

    public static class Base extends TestCase {}

    public static class Old extends Base {
        public void testSum() {}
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
        ClassLoader loader = new Secretive();
        for (String name : new String[] {"Secretive$Modern", "Secretive$Old"}) {
            Class<?> type = loader.loadClass(name);
            for (Method method : type.getDeclaredMethods()) {
                // As a framework does, it looks through the annotations on annotations.
                for (java.lang.annotation.Annotation it : method.getAnnotations()) it.annotationType().getAnnotations();
                method.invoke(type.getConstructor().newInstance());
            }
        }
    }
}
