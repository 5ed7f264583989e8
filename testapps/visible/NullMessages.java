// The JVM words a NullPointerException from the bytecode, with the names of locals or else their numbers.
// jdk 17
package app;

import java.lang.reflect.InvocationTargetException;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import support.BytesLoader;

public class NullMessages {
    public static class Chain {
        Chain next;
        int[][] grid = new int[1][];

        // expect $Chain.nothing 2
        static Chain nothing() {
            return null;
        }

        // expect $Chain.fail 14
        public static int fail(int kind, String parameter) {
            Chain local = new Chain();
            long[] numbers = null;
            if (kind == 0) return parameter.length();
            if (kind == 1) return local.next.next.hashCode();
            if (kind == 2) return local.grid[0][kind];
            if (kind == 3) return nothing().grid.length;
            if (kind == 4) return (int) numbers[0];
            try {
                throw new IllegalStateException();
            } catch (IllegalStateException e) {
                if (kind == 5) return e.getMessage().length();
                synchronized (numbers) {
                    return 0;
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        ClassWriter stripped = new ClassWriter(0);
        new ClassReader(BytesLoader.bytesOf(Chain.class.getName())).accept(stripped, ClassReader.SKIP_DEBUG);
        for (Class<?> type : new Class<?>[] {Chain.class, new BytesLoader().define(stripped.toByteArray())}) {
            for (int kind = 0; kind < 7; kind++) {
                try {
                    type.getMethod("fail", int.class, String.class).invoke(null, kind, null);
                } catch (InvocationTargetException e) {
                    System.out.println(e.getCause());
                }
            }
        }
    }
}
