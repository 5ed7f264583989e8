package java.lang.invoke;

import stub.ForceInline;
import stub.Hidden;
import stub.OpenMethodHandleImpl;

/** Lends the probes an intrinsic that only this package may call. */
public final class PprofJit {
    private PprofJit() {}

    /** True only in code that an optimising compiler has specialised for this very object. */
    @Hidden @ForceInline
    public static boolean isConstant(Object value) {
        return OpenMethodHandleImpl.isCompileConstant(value);
    }
}
