import java.lang.instrument.Instrumentation;

/** A Java agent that retransforms a counted class before the JVM has linked it, as a mocking library may. */
public class Meddler {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        pprof.Calls calls = pprof.Calls.watch("Secretive$Base.work");
        instrumentation.retransformClasses(Class.forName("Secretive$Job", false, Meddler.class.getClassLoader()));
        new Secretive.Job().work();
        System.out.println(calls.count());
    }
}
