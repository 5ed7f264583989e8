package app;

/** One thread takes the name of each job, for a few milliseconds. Prints each name's CPU time. */
public class Renames {
    static long job(String name, long ns) {
        Thread.currentThread().setName(name);
        long start = Busy.cpu(), spent = 0;
        for (; spent < ns; spent = Busy.cpu() - start) Busy.spin(20_000);
        return spent;
    }

    public static void main(String[] args) throws Exception {
        long[] spent = new long[2];
        Thread worker = new Thread(() -> {
            for (int i = 0; i < 200; i++) {
                spent[0] += job("long job", 4_500_000);
                spent[1] += job("short job", 1_500_000);
            }
            for (int i = 0; i < 7; i++) {
                Thread.currentThread().setName("long job");
                wanted();
                Thread.currentThread().setName("last");
                unwanted();
            }
        }, "worker");
        worker.start();
        worker.join();
        System.out.println("long job " + spent[0] + "\nshort job " + spent[1]);
    }

    static void wanted() { }

    static void unwanted() { }
}
