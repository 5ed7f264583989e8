package bugs;

import org.apache.pdfbox.cos.COSDictionary;

/** Puts SIZE names into a PDF dictionary. */
public class Dictionary {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var destinations = new COSDictionary();
        for (int page = 0; page < size; page++) destinations.setInt("page" + page, page);
        System.out.println(destinations.size());
    }
}
