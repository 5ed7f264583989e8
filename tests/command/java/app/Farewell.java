package app;

/** Runs three threads, each of which the library given as the argument makes wave as it ends. */
public class Farewell extends Thread {
    void wave() {
        System.out.println("wave");
    }

    public static void main(String[] args) throws InterruptedException {
        System.load(args[0]);
        for (int i = 0; i < 3; i++) {
            Thread thread = new Farewell();
            thread.start();
            thread.join();
        }
    }
}
