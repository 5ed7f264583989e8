import pprof.Pprof;
import pprof.Scope;

/** {@code Brink ENTRY} tries one way into the agent at each depth, from a full stack upwards, until it works. */
public class Brink implements Runnable, Pprof.Code<RuntimeException> {
    static final Brink CODE = new Brink();
    static int entry;
    static int total;

    static void inner() {
        total++;
    }

    static void later() {
        total++;
    }

    @Override
    public void run() {
        inner();
    }

    static void attempt() {
        if (entry == 0) {
            inner();
        } else if (entry == 1) {
            try (Scope scope = Pprof.scope("brink")) {
                inner();
            }
        } else if (entry == 2) {
            Pprof.calls("Brink::inner", CODE).assertExactly(1);
        } else {
            Pprof.stop();
            Pprof.reset();
            Pprof.start();
            Pprof.dump("brink.html");
        }
    }

    static void dive() {
        try {
            dive();
        } catch (StackOverflowError full) {
            attempt();
        }
    }

    public static void main(String[] args) throws Exception {
        entry = java.util.Arrays.asList("method", "scope", "calls", "control").indexOf(args[0]);
        // Loading a class from a jar can overflow in the JDK's initialisers, with or without the agent.
        for (String name : new String[] {"Pprof", "Scope", "Calls", "Agent", "Reply"}) Class.forName("pprof." + name);
        Thread thread = new Thread(null, () -> {
            for (int i = 0; i < (entry < 3 ? 40 : 1); i++) dive();
            for (int i = 0; i < 100; i++) later();
            System.out.println("survived");
        }, "diver", 300 << 10);
        thread.start();
        thread.join();
        java.lang.reflect.Method isEmpty = String.class.getMethod("isEmpty");
        for (int i = 0; i < 50; i++) isEmpty.invoke("");
        System.out.println("reflects");
    }
}
