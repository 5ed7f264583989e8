package app;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import pprof.Pprof;

/** Uses a real pool and driver. */
public class Handlers {
    static final HikariDataSource POOL = new HikariDataSource();

    static void query(int times) throws SQLException {
        try (Connection connection = POOL.getConnection(); PreparedStatement one = connection.prepareStatement("select 1")) {
            for (int i = 0; i < times; i++) one.executeQuery().close();
        }
    }

    static void catalog() throws SQLException {
        query(51);
    }

    public static void main(String[] args) throws Exception {
        POOL.setJdbcUrl("jdbc:h2:mem:");
        POOL.setMaximumPoolSize(1);
        query(1);
        catalog();
        try {
            Pprof.calls("java.sql.Statement.execute*", () -> query(3)).assertAtMost(2);
        } catch (AssertionError failure) {
            System.out.println(failure.getMessage());
        }
    }
}
