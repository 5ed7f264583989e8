package bugs;

import org.mozilla.javascript.Context;

/** Runs a script that builds a string in SIZE steps. */
public class Script {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        Context context = Context.enter();
        String script = "var csv = ''; for (var i = 0; i < " + size + "; i++) csv += 'a,b,c;'; csv.length";
        System.out.println(context.evaluateString(context.initStandardObjects(), script, "csv.js", 1, null));
    }
}
