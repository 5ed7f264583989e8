package pprof.agent;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.util.zip.ZipFile;

/**
 * What {@code -javaagent:pprof-jvm.jar=OPTIONS} runs: it loads the native agent and hands it the options. Not an API.
 *
 * <p>This package runs before the program does. So it uses no lambda, which would slow every start, and nothing that
 * reads a system property once and for all, such as temporary files or channels: {@code main} may still set those.
 */
public final class Premain {
    private Premain() {}

    /** Ends the JVM if the agent cannot start, as {@code -agentpath} does. A throw would put a crash on stdout. */
    public static void premain(String options, Instrumentation instrumentation) {
        String failure;
        try {
            failure = loadAndStart(options == null ? "" : options, instrumentation);
        } catch (SecurityException refusal) {
            failure = "the security manager keeps the jar from loading the agent (" + refusal.getMessage()
                    + "); grant the jar java.security.AllPermission, or use -agentpath";
        } catch (Refusal refusal) {
            failure = refusal.getMessage();
        } catch (IOException | URISyntaxException | ReflectiveOperationException | RuntimeException | LinkageError error) {
            failure = "the jar cannot load the agent (" + error + "); use -agentpath";
        }
        if (failure != null) {
            System.err.println("pprof-jvm: " + failure);
            Runtime.getRuntime().halt(1);
        }
    }

    private static String loadAndStart(String options, Instrumentation instrumentation)
            throws Refusal, IOException, URISyntaxException, ReflectiveOperationException {
        UnsatisfiedLinkError rejection;
        File own = new File(Premain.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        try (ZipFile jar = new ZipFile(own)) {
            rejection = BootLibraries.load(Library.forThisJvm(jar).unpacked(), jar, instrumentation);
        }
        try {
            // A library that defers to another copy of the agent binds this method, and then has itself rejected.
            return start(options);
        } catch (UnsatisfiedLinkError unbound) {
            throw new Refusal("the JVM cannot load the agent: " + (rejection == null ? unbound : rejection).getMessage());
        }
    }

    /** Returns why the agent did not start, or null. The library binds this as it loads. */
    private static native String start(String options);
}
