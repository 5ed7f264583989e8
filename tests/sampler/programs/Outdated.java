package app;

/**
 * Compiled code that is outdated but still running. The JVM no longer mends its calls, so each goes through the slow
 * path of an adapter. It needs -Xbatch, -XX:-TieredCompilation and no inlining.
 */
public class Outdated {
    static long sink;
    static long end;

    static void callee() { sink++; }

    static boolean goesOn(int round, int rounds) {
        // The branch that this call takes was left out of the compiled code, which is outdated from here on.
        if (round == 2) caller(-1);
        return round < rounds && (round % 1024 != 1023 || Busy.cpu() < end);
    }

    static void caller(int rounds) {
        if (rounds < 0) return;
        for (int round = 0; goesOn(round, rounds); round++) callee();
    }

    public static void main(String[] args) {
        // Compiles the caller, and binds its call while the callee is still interpreted.
        for (int i = 0; i < 30_000; i++) caller(i % 100 == 0 ? 1 : 0);
        end = Busy.cpu() + 300_000_000;
        caller(Integer.MAX_VALUE);
    }
}
