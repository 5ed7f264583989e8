// A class is redefined and retransformed, also under a running frame. Its counts go on, and never double.
// jvm -javaagent:{premain}
package app;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.util.concurrent.Callable;
import support.BytesLoader;

public class Redefinition {
    static Instrumentation instrumentation;

    static class Target {
        // expect $Target.version 80001
        // edge use $Target.version 80000
        // edge $Target.around $Target.version 1
        static String version() {
            return "version-a".trim();
        }

        // expect $Target.around 1
        static String around(Callable<?> change) throws Exception {
            change.call();
            return version();
        }
    }

    // expect premain 1
    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    // edge main use 4
    static void use() {
        String version = null;
        for (int i = 0; i < 20_000; i++) version = Target.version();
        System.out.println(version);
    }

    static Void redefine(String version) throws Exception {
        byte[] bytes = BytesLoader.replace(BytesLoader.bytesOf(Target.class.getName()), "version-a", version);
        instrumentation.redefineClasses(new ClassDefinition(Target.class, bytes));
        return null;
    }

    public static void main(String[] args) throws Exception {
        use();
        // Before JDK 20, the opposite order would undo the redefinition under any agent (JDK-7124710).
        instrumentation.retransformClasses(Target.class);
        use();
        redefine("version-b");
        use();
        System.out.println(Target.around(() -> redefine("version-c")));
        use();
    }
}
