// A constant pool has 65,534 slots. A class with none left for the probes runs untouched and is listed.
package app;

import static org.objectweb.asm.Opcodes.V1_8;

import support.Assembly;

public class FullConstantPool {
    static void runWithFreeSlots(String name, int free) throws Exception {
        Assembly type = new Assembly(name, V1_8);
        type.function("work", Assembly::returnAbs);
        type.writer.newUTF8("Code");
        for (int i = 0; type.writer.newConst(i) < 65_534 - free; i++) {}
        type.print("work", -1, 2, -3);
    }

    public static void main(String[] args) throws Exception {
        // skipped gen.Full.* constant pool
        // expect gen.Full.work 0
        runWithFreeSlots("gen/Full", 0);
        // expect gen.NearlyFull.work 3
        runWithFreeSlots("gen/NearlyFull", 40);
    }
}
