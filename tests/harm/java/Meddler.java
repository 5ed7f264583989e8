import java.lang.instrument.Instrumentation;

/** A Java agent that retransforms a test's class before the JVM has linked it, as a mocking library may. */
public class Meddler {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        instrumentation.retransformClasses(Class.forName("Secretive$Old", false, Meddler.class.getClassLoader()));
        new Secretive.Old().testSum();
        System.out.println("ran");
    }
}
