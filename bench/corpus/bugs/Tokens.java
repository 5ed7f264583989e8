package bugs;

import io.jsonwebtoken.Jwts;

/** Issues SIZE tokens. */
public class Tokens {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        long length = 0;
        for (int user = 0; user < size; user++) length += Jwts.builder().claim("user", user).compact().length();
        System.out.println(length);
    }
}
