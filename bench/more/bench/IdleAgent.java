package bench;

/** A Java agent that does nothing. */
public class IdleAgent {
    public static void premain(String options) {}
}
