package javax.servlet;

/** A library's class in a package that looks like the JDK's. */
public final class Stand {
    public static void in() {}
}
