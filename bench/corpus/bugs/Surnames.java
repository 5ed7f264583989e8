package bugs;

import org.apache.commons.codec.language.bm.BeiderMorseEncoder;

/** Encodes SIZE surnames by their sound. */
public class Surnames {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var encoder = new BeiderMorseEncoder();
        String[] names = {"Kowalski", "Rosenberg", "Angelo", "Dubois"};
        long length = 0;
        for (int i = 0; i < size; i++) length += encoder.encode(names[i % names.length]).length();
        System.out.println(length);
    }
}
