package bugs;

import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** Renders a paragraph in which SIZE brackets open before any closes. */
public class Links {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var document = Parser.builder().build().parse("see " + "[".repeat(size) + "this" + "]".repeat(size));
        System.out.println(HtmlRenderer.builder().build().render(document).length());
    }
}
