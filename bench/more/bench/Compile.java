package bench;

import java.io.PrintWriter;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;

/** {@code bench.Compile SOURCES}: the Eclipse compiler on a real library. Very many methods, few of them hot. */
public final class Compile {
    public static void main(String[] args) {
        String[] command = {"-8", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", args[0], "-d", "none", args[0]};
        for (int i = 0; i < 3; i++) {
            System.out.println(BatchCompiler.compile(command, new PrintWriter(System.out), new PrintWriter(System.err), null));
        }
    }
}
