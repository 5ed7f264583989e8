// The agent is named twice, as by JAVA_TOOL_OPTIONS and a command line. Each call counts once.
// jvm {pprof} {pprof}
package app;

public class NamedTwice {
    // expect work 1000
    // edge main work 1000
    static int work(int n) {
        return Integer.bitCount(n);
    }

    // expect main 1
    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 1000; i++) sum += work(i);
        System.out.println(sum);
    }
}
