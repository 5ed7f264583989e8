package ordinary;

import org.mindrot.jbcrypt.BCrypt;

/** Hashes SIZE passwords. */
public class Passwords {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        for (int user = 0; user < size; user++) System.out.println(BCrypt.hashpw("secret" + user, BCrypt.gensalt()).length());
    }
}
