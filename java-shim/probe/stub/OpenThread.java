package stub;

/** Stands for {@code Thread}, as a member of its nest sees it. */
public final class OpenThread {
    /** Up to JDK 18. */
    public long stackSize;
    /** From JDK 19 on. The JDK gives a virtual thread none. */
    public Holder holder;

    private OpenThread() {}

    public static native OpenThread currentThread();

    public static native OpenThread currentCarrierThread();
}
