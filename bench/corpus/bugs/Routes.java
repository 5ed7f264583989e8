package bugs;

import org.springframework.util.AntPathMatcher;

/** Matches SIZE paths against a route. */
public class Routes {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var matcher = new AntPathMatcher();
        int matched = 0;
        for (int id = 0; id < size; id++) {
            if (matcher.match("/shop/{customer}/orders/*.json", "/shop/ann/orders/" + id + ".json")) matched++;
        }
        System.out.println(matched);
    }
}
