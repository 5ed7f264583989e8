package bugs;

import org.jsoup.nodes.Element;

/** Fills a table with SIZE rows, and reads its heading after each. */
public class Table {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        Element table = new Element("table");
        long cells = 0;
        for (int row = 0; row < size; row++) {
            table.appendElement("tr");
            cells += table.child(0).childNodeSize();
        }
        System.out.println(cells);
    }
}
