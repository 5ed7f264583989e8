package stub;

/** Stands for {@code Thread}, whose method this is from JDK 19 on. */
public final class Carrier {
    private Carrier() {}

    public static native Thread currentCarrierThread();
}
