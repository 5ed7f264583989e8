package org.junit;

/** By its package, it only starts somebody else's program. */
public class Launcher {
    public static void main(String[] args) {
        app.Keeps.main(args);
    }
}
