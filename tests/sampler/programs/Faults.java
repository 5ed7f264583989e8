package app;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Java code whose time goes to the kernel, which must find a page for each of its stores. */
class Faults {
    /** So large that malloc maps and unmaps it each time. */
    static final long BYTES = 40 << 20;

    static void touch(Unsafe unsafe, long start) {
        for (long at = start; at < start + BYTES; at += 4096) unsafe.putByte(at, (byte) 1);
    }

    /** Returns the CPU time in touch. */
    static long forHalfOfTheTime(long end) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long touching = 0;
        while (Busy.cpu() < end) {
            long memory = unsafe.allocateMemory(BYTES), start = Busy.cpu();
            touch(unsafe, memory);
            long touched = Busy.cpu();
            touching += touched - start;
            while (Busy.cpu() < 2 * touched - start) Busy.spin(10_000);
            unsafe.freeMemory(memory);
        }
        return touching;
    }
}
