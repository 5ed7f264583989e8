package bench;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Nanoseconds for a call of a probed method. Only {@link Probed} is given probes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Calls {
    private int value;

    static final class Probed {
        /** It makes a call, so it gets a whole frame; it is not inlined, so no probe is merged with the next. */
        @CompilerControl(CompilerControl.Mode.DONT_INLINE)
        static int step(int value) {
            return Integer.rotateLeft(value, 3) + 1;
        }
    }

    @Benchmark
    @OperationsPerInvocation(4)
    public int call() {
        return value = Probed.step(Probed.step(Probed.step(Probed.step(value))));
    }
}
