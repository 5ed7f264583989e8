// The common pool's workers steal each other's tasks, have their thread locals wiped, and never end.
// jvm -Djava.util.concurrent.ForkJoinPool.common.parallelism=4
package app;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;
import java.util.stream.IntStream;

public class CommonPool {
    @SuppressWarnings("serial")
    static class Tree extends RecursiveTask<Integer> {
        final int height;

        // expect $Tree.<init> 8191
        Tree(int height) {
            this.height = height;
        }

        // expect $Tree.compute()Ljava/lang/Integer; 8191
        @Override
        protected Integer compute() {
            if (height == 0) return 1;
            Tree left = new Tree(height - 1), right = new Tree(height - 1);
            invokeAll(left, right);
            return left.join() + right.join();
        }
    }

    // expect weigh 200000
    static int weigh(int n) {
        return Integer.bitCount(n);
    }

    public static void main(String[] args) {
        System.out.println(ForkJoinPool.commonPool().invoke(new Tree(12)));
        System.out.println(IntStream.range(0, 200_000).parallel().map(CommonPool::weigh).sum());
    }
}
