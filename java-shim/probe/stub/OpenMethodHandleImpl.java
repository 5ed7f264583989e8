package stub;

/** Stands for {@code MethodHandleImpl}, as a class of its package sees it. */
public final class OpenMethodHandleImpl {
    private OpenMethodHandleImpl() {}

    public static native boolean isCompileConstant(Object value);
}
