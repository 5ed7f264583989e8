package bugs;

import com.github.javaparser.JavaParser;
import java.io.ByteArrayInputStream;

/** Parses a commented class of SIZE fields. */
public class Fields {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var source = new StringBuilder("class Codes {\n");
        for (int field = 0; field < size; field++) source.append("int code").append(field).append(";\n");
        source.append("// the end\n}\n");
        System.out.println(JavaParser.parse(new ByteArrayInputStream(source.toString().getBytes())).getTypes().size());
    }
}
