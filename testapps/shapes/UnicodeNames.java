// Class files spell names in modified UTF-8, where a character beyond 16 bits takes six bytes.
package app;

import static org.objectweb.asm.Opcodes.V1_8;

import support.Assembly;

public class UnicodeNames {
    // expect größe 1
    static int größe() {
        return 計算() + 計算();
    }

    // expect 計算 2
    static int 計算() {
        return 𝒳() + 𝒳();
    }

    // expect 𝒳 4
    // edge 計算 𝒳 4
    static int 𝒳() {
        return 1;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(größe());
        // expect gen.пакет.Κλάση𝒴.a*z 3
        Assembly type = new Assembly("gen/пакет/Κλάση𝒴", V1_8);
        String[] names = {"a \"quoted\",\nname with z", "a\0z", "a lone \ud800 surrogate z"};
        for (String name : names) type.function(name, Assembly::returnAbs);
        for (String name : names) type.print(name, -1);
    }
}
