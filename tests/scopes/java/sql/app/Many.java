package app;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

public final class Many {
    public static void main(String[] args) throws SQLException {
        Statement plain = DriverManager.getConnection("jdbc:sqlite::memory:").createStatement();
        same(plain);
        distinct(plain);
    }

    static void same(Statement plain) throws SQLException {
        for (int i = 0; i < 25_000; i++) {
            plain.execute("select " + i);
        }
    }

    static void distinct(Statement plain) throws SQLException {
        for (int i = 0; i < 10_500; i++) {
            plain.execute("select 1 as column" + i);
        }
    }
}
