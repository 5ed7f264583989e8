package ordinary;

import org.jsoup.Jsoup;

/** Parses and searches SIZE pages. */
public class Pages {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        String page = "<div class=item><h2>Pen</h2><p>Blue &amp; fine, <a href=/pen>buy</a></p></div>".repeat(100);
        long links = 0;
        for (int i = 0; i < size; i++) links += Jsoup.parse(page).select("div.item a[href]").size();
        System.out.println(links);
    }
}
