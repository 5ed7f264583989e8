package app;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import pprof.Pprof;

/** Counts SQLite's statements, whose classes inherit their methods from classes that implement no interface. */
public final class Inherited {
    public static void main(String[] patterns) {
        // The first count begins before the driver is loaded, and the second after.
        for (String pattern : patterns) {
            System.out.println(Pprof.calls(pattern, Inherited::query).count());
        }
    }

    private static void query() {
        try (Connection db = DriverManager.getConnection("jdbc:sqlite::memory:"); PreparedStatement one = db.prepareStatement("select 1")) {
            one.execute();
            one.executeQuery().close();
            db.createStatement().execute("select 2");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
