package java.lang;

import stub.ForceInline;
import stub.Hidden;
import stub.Holder;
import stub.OpenThread;

/**
 * Reads the distance in the running thread's {@code stackSize}, as a hidden class in the nest of {@code Thread}
 * (JDK 15 and later).
 *
 * <p>C2 shares one load of a field among all the probes between two calls. A load through {@code Unsafe} it repeats
 * after every branch. The agent renames the method that fits the JDK to {@code distance}.
 */
final class PprofProbeReader extends PprofProbe {
    @Hidden @ForceInline
    long inThread() {
        return OpenThread.currentThread().stackSize >> SHIFT;
    }

    @Hidden @ForceInline
    long inHolder() {
        // The JIT reuses currentThread() across probes, but would load the carrier anew for each.
        Holder holder = OpenThread.currentThread().holder;
        if (holder == null) {
            holder = OpenThread.currentCarrierThread().holder;
            if (holder == null) {
                return adopt();
            }
        }
        return holder.stackSize >> SHIFT;
    }
}
