package app;

/** A Java agent that runs the program's code before the next agent starts. */
public final class Early {
    public static void premain(String options) {
        Steps.ticks(100);
    }
}
