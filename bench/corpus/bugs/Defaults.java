package bugs;

import org.json.JSONObject;

/** Reads an optional setting, which is absent, SIZE times. */
public class Defaults {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var settings = new JSONObject("{\"width\": 80}");
        long area = 0;
        for (int i = 0; i < size; i++) area += settings.optInt("width", 72) * settings.optInt("height", 24);
        System.out.println(area);
    }
}
