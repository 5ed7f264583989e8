package ordinary;

import com.google.gson.Gson;
import java.util.List;

/** Writes and reads SIZE orders as JSON. */
public class Orders {
    record Order(int id, String customer, List<String> items) {}

    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var gson = new Gson();
        long sum = 0;
        for (int id = 0; id < size; id++) sum += gson.fromJson(gson.toJson(new Order(id, "Ann", List.of("pen", "ink"))), Order.class).id();
        System.out.println(sum);
    }
}
