package bench;

/** Shows what starting and ending the JVM costs. */
public final class Empty {
    public static void main(String[] args) {}
}
