/** Keeps two threads busy until a line comes on stdin, and prints how often each of two lines ran. */
public class Resets extends Thread {
    static volatile boolean done;
    long first, second;

    void step(int i) {
        if (i % 3 == 0) {
            first++;
            return;
        }
        for (int j = 0; j < 2; j++) {
            second++;
        }
    }

    @Override
    public void run() {
        for (int i = 0; !done; i++) step(i);
    }

    public static void main(String[] args) throws Exception {
        Resets[] threads = {new Resets(), new Resets()};
        for (Resets thread : threads) thread.start();
        System.out.println("ready");
        System.in.read();
        done = true;
        for (Resets thread : threads) thread.join();
        System.out.println((threads[0].first + threads[1].first) + " " + (threads[0].second + threads[1].second));
    }
}
