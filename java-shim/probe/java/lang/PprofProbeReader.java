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
 * after every branch. The agent renames one of these methods to {@code distance} in each copy of the class.
 */
final class PprofProbeReader extends PprofProbe {
    @Hidden @ForceInline
    long inThread() {
        return OpenThread.currentThread().stackSize >> SHIFT;
    }

    /** A virtual thread has a holder only if the agent has lent it its carrier's. */
    @Hidden @ForceInline
    long inHolder() {
        Holder holder = OpenThread.currentThread().holder;
        return holder != null ? holder.stackSize >> SHIFT : withoutHolder(OpenThread.currentCarrierThread().holder != null);
    }

    /** Right for any thread, but C2 loads the carrier anew for each probe. */
    @Hidden @ForceInline
    long inCarrier() {
        Holder holder = OpenThread.currentCarrierThread().holder;
        long distance = holder != null ? holder.stackSize >> SHIFT : 0;
        return ((int) distance & TAG_MASK) == TAG ? distance : adopt();
    }
}
