package app;

import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;

/** Calls of the C library, and its calls back, through the foreign function API of JDK 21 and later. */
public class Foreign {
    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle LABS = function("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    static final MethodHandle MEMSET = function("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG));
    static final MethodHandle QSORT = function("qsort", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS));
    static final MemorySegment MEMORY = Arena.global().allocate(1 << 16);
    static final MemorySegment QUICK = comparator("quick"), SLOW = comparator("slow");
    static long sink;

    static MethodHandle function(String name, FunctionDescriptor shape) {
        return LINKER.downcallHandle(LINKER.defaultLookup().find(name).get(), shape);
    }

    static MemorySegment comparator(String name) {
        FunctionDescriptor shape = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG);
        try {
            return LINKER.upcallStub(MethodHandles.lookup().findStatic(Foreign.class, name, shape.toMethodType()), shape, Arena.global());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int quick(long a, long b) { return 0; }

    static int slow(long a, long b) {
        for (int i = 0; i < 500; i++) sink = sink * 31 + i ^ sink >> 3;
        return 0;
    }

    static void shortDowncalls() throws Throwable { for (int i = 0; i < 100; i++) sink += (long) LABS.invokeExact(sink); }
    static void longDowncall() throws Throwable { MEMSET.invokeExact(MEMORY, 1, MEMORY.byteSize()); }
    static void shortUpcalls() throws Throwable { QSORT.invokeExact(MEMORY.address(), 10L, 4L, QUICK); }
    static void longUpcalls() throws Throwable { QSORT.invokeExact(MEMORY.address(), 10L, 4L, SLOW); }

    public static void main(String[] args) throws Throwable {
        Phases phases = new Phases(args);
        phases.run("shortDowncalls", n -> { while (n-- > 0) shortDowncalls(); });
        phases.run("longDowncall", n -> { while (n-- > 0) longDowncall(); });
        phases.run("shortUpcalls", n -> { while (n-- > 0) shortUpcalls(); });
        phases.run("longUpcalls", n -> { while (n-- > 0) longUpcalls(); });
    }
}
