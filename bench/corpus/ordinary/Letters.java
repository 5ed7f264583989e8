package ordinary;

import freemarker.template.Configuration;
import freemarker.template.Template;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;

/** Fills a template SIZE times. */
public class Letters {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var letter = new Template("letter", "Dear ${name}: <#list items as it>${it?upper_case} </#list>${id}", new Configuration(Configuration.VERSION_2_3_32));
        long length = 0;
        for (int id = 0; id < size; id++) {
            var out = new StringWriter();
            letter.process(Map.of("name", "Ann", "id", id, "items", List.of("pen", "ink", "paper")), out);
            length += out.getBuffer().length();
        }
        System.out.println(length);
    }
}
