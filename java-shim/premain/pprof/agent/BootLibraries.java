package pprof.agent;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.ZipFile;

/**
 * Loads a library for the boot loader, which is the probe class's: the JVM looks for a class's native methods only in
 * its own loader's libraries. {@code System.load} would load it for ours. It would also use up the one warning about
 * native access that JDK 24 and later keep for the program's class path.
 */
final class BootLibraries {
    private static final String OPENER = "pprof.agent.Opener";

    private BootLibraries() {}

    /** Returns why the JVM rejected the library, or null. */
    static UnsatisfiedLinkError load(File library, ZipFile jar, Instrumentation instrumentation)
            throws IOException, ReflectiveOperationException {
        String version = System.getProperty("java.specification.version");
        String name = version.equals("1.8") || Integer.parseInt(version) < 15 ? "loadLibrary0" : "loadLibrary";
        Method load = ClassLoader.class.getDeclaredMethod(name, Class.class, File.class);
        if (version.equals("1.8")) {
            load.setAccessible(true);
        } else {
            opener(jar, instrumentation).accept(load);
        }
        try {
            load.invoke(null, Object.class, library);
            return null;
        } catch (InvocationTargetException failure) {
            if (failure.getCause() instanceof UnsatisfiedLinkError) {
                return (UnsatisfiedLinkError) failure.getCause();
            }
            throw new IOException(failure.getCause());
        }
    }

    /** Opening {@code java.lang} to our module would open it to the whole class path, so the opener gets its own. */
    @SuppressWarnings("unchecked")
    private static Consumer<Method> opener(ZipFile jar, Instrumentation instrumentation)
            throws IOException, ReflectiveOperationException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = jar.getInputStream(jar.getEntry(OPENER.replace('.', '/') + ".class"))) {
            Streams.copy(in, bytes);
        }
        Class<?> opener = new Apart().define(bytes.toByteArray());
        // This is compiled for Java 8, which has no modules.
        Method moduleOf = Class.class.getMethod("getModule");
        Method redefine = Instrumentation.class.getMethod(
                "redefineModule", moduleOf.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class);
        Map<String, Set<Object>> opens = Collections.singletonMap("java.lang", Collections.singleton(moduleOf.invoke(opener)));
        redefine.invoke(instrumentation, moduleOf.invoke(Object.class), Collections.emptySet(), Collections.emptyMap(),
                opens, Collections.emptySet(), Collections.emptyMap());
        return (Consumer<Method>) opener.getConstructor().newInstance();
    }

    private static final class Apart extends ClassLoader {
        Apart() {
            super(null);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(OPENER, bytes, 0, bytes.length, Apart.class.getProtectionDomain());
        }
    }
}
