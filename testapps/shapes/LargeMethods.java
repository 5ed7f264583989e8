// A method may have 65,535 bytes. One with no room for a probe is listed, and its neighbours are counted.
package app;

import static org.objectweb.asm.Opcodes.V1_8;

import support.Assembly;

public class LargeMethods {
    static void addOfSize(Assembly type, String name, int bytes) {
        type.function(name, code -> {
            Assembly.nops(code, bytes - 5);
            Assembly.returnAbs(code);
        });
    }

    public static void main(String[] args) throws Exception {
        Assembly type = new Assembly("gen/Large", V1_8);
        // skipped gen.Large.full 65
        // expect gen.Large.full 0
        addOfSize(type, "full", 65_535);
        // expect gen.Large.nearlyFull 2
        addOfSize(type, "nearlyFull", 65_480);
        // expect gen.Large.small 2
        addOfSize(type, "small", 5);
        // There is room to count, but not for a probe at each return.
        // expect gen.Large.manyReturns 2
        type.function("manyReturns", code -> {
            for (int i = 0; i < 5_900; i++) Assembly.returnIfEqual(code, i);
            Assembly.returnAbs(code);
        });
        for (String name : new String[] {"full", "nearlyFull", "manyReturns", "small"}) type.print(name, -1, 5_899);
    }
}
