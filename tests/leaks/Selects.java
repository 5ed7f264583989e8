package app;

import org.jsoup.Jsoup;
import org.jsoup.select.*;

/** Uses one selector on many pages. Up to 1.18.3, jsoup then keeps every page (its issue 2277). */
public class Selects {
    public static void main(String[] args) throws Exception {
        Evaluator selector = QueryParser.parse("div p b");
        long start = System.nanoTime();
        for (int page = 0; page < 10_000; page++) {
            while (System.nanoTime() - start < page * 1_000_000L) Thread.sleep(2);
            Jsoup.parse("<div><p>Page <b>" + page + "</b> of <b>many</b></p></div>").select(selector);
        }
        System.exit(0);
    }
}
