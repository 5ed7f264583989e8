package pprof;

/** The bytes that a piece of code and its tasks allocated, as the JVM counts them. */
public final class Bytes {
    private final long count;

    private Bytes(long count) {
        this.count = count;
    }

    static <E extends Throwable> Bytes of(Pprof.Code<E> code) throws E {
        Count.requireAgent("bytes");
        // The JVM allocates as it links our own calls, so they are made once before.
        measure(() -> {});
        return measure(code);
    }

    private static <E extends Throwable> Bytes measure(Pprof.Code<E> code) throws E {
        Count count = new Count(null);
        try {
            code.run();
        } catch (Throwable thrown) {
            try {
                count.end();
            } catch (IllegalStateException refusal) {
                thrown.addSuppressed(refusal);
            }
            throw thrown;
        }
        long bytes = Long.parseLong(count.end());
        return new Bytes(bytes);
    }

    /** @return the number of bytes */
    public long count() {
        return count;
    }

    /**
     * Throws an {@link AssertionError} if more bytes were allocated than {@code limit}.
     *
     * @param limit the most bytes that are allowed
     */
    public void assertAtMost(long limit) {
        if (count > limit) {
            throw new AssertionError(count + " bytes were allocated, but expected at most " + limit);
        }
    }
}
