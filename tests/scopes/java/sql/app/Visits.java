package app;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** One owner has far more pets than the others, and the visits of each pet take a statement. */
public class Visits {
    static void show(Statement statement, int pets) throws SQLException {
        for (int pet = 0; pet < pets; pet++) {
            statement.executeQuery("select id from visit where pet = " + pet).close();
        }
    }

    public static void main(String[] args) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:"); Statement statement = connection.createStatement()) {
            statement.execute("create table visit (id int, pet int)");
            for (int owner = 0; owner < 9; owner++) show(statement, owner == 6 ? 2000 : 5);
        }
    }
}
