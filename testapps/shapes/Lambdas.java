// A lambda's body is counted once a call, and its generated wrapper never.
// expect *$$Lambda*.* 0
package app;

import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

public class Lambdas {
    final int offset;

    // expect <init> 10
    // edge main <init> 10
    Lambdas(int offset) {
        this.offset = offset;
    }

    // expect lambda$adder$* 100
    // edge twice lambda$adder$* 100
    IntUnaryOperator adder(int extra) {
        return n -> n + offset + extra;
    }

    // expect negate 100
    // edge twice negate 100
    static int negate(int n) {
        return -n;
    }

    // expect twice 100
    static int twice(IntUnaryOperator operator, int n) {
        return operator.applyAsInt(operator.applyAsInt(n));
    }

    public static void main(String[] args) {
        IntFunction<Lambdas> make = Lambdas::new;
        for (int i = 0; i < 10; i++) {
            IntUnaryOperator adder = make.apply(i).adder(3);
            for (int n = 0; n < 5; n++) System.out.println(twice(adder, n) + twice(Lambdas::negate, n));
        }
    }
}
