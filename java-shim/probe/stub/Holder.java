package stub;

/** Stands for {@code Thread.FieldHolder}. */
public final class Holder {
    public long stackSize;

    private Holder() {}
}
