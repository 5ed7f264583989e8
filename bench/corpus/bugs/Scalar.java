package bugs;

import org.yaml.snakeyaml.Yaml;

/** Loads a YAML document with a value of SIZE letters. */
public class Scalar {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        System.out.println(new Yaml().load("name: \u017dofie\nphoto: " + "x".repeat(size)).toString().length());
    }
}
