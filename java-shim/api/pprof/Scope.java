package pprof;

/** A part of the profile that {@link Pprof#scope} has opened. It holds the work of its thread, and that of its tasks. */
public final class Scope implements AutoCloseable {
    private final Thread owner = Thread.currentThread();
    private final long token;

    Scope(String name) {
        token = Agent.isLoaded() ? PprofProbe.openScope(name) : 0;
    }

    /**
     * Ends the scope, and any that are still open inside it. Closing it again does nothing.
     *
     * @throws IllegalStateException on another thread than the one that opened it
     */
    @Override
    public void close() {
        if (Thread.currentThread() != owner) {
            throw new IllegalStateException("pprof-jvm: close a scope on the thread that opened it");
        }
        if (token != 0) {
            PprofProbe.exitScope(token);
        }
    }
}
