package bugs;

import org.jsoup.Jsoup;

/** Parses forms whose text area holds SIZE tags. */
public class TextArea {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        String form = "<textarea>" + "<b>".repeat(size) + "</textarea>";
        long length = 0;
        for (int page = 0; page < 20; page++) length += Jsoup.parse(form).text().length();
        System.out.println(length);
    }
}
