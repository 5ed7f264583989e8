package app;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.dbcp2.BasicDataSource;
import pprof.Pprof;
import pprof.Scope;

/** {@code app.Sql URL}: the same statements through each pool, in a scope of its name. Each names a table once. */
public final class Sql {
    private static final String PING = "select count(1) from pinged";
    private static PreparedStatement early;

    /** Like a Spring Data repository, it has no code of ours. */
    interface Books {
        boolean exists() throws SQLException;
    }

    /** It has a statement's method, and is none. */
    static final class Stranger {
        boolean execute(String text) {
            return true;
        }
    }

    public static void main(String[] args) throws Exception {
        String url = args[0];
        Connection db = DriverManager.getConnection(url);
        for (String table : "pinged early pasted listed batched mixed hidden called".split(" ")) {
            db.createStatement().execute("create table " + table + " (id int, name varchar(99))");
        }
        early = db.prepareStatement("select id from early where name = 'secret'");
        if (args.length > 1) {
            System.out.println("ready");
            System.in.read();
            job(db);
            System.out.println("done");
            System.in.read();
            return;
        }
        for (Map.Entry<String, Callable<Connection>> pool : pools(url).entrySet()) {
            pool.getValue().call().close();
            for (int entry = 0; entry < 2; entry++) {
                Thread.sleep(3);
                try (Scope scope = Pprof.scope(pool.getKey()); Connection pooled = pool.getValue().call()) {
                    job(pooled);
                }
            }
        }
        if (url.startsWith("jdbc:h2")) {
            ResultSet log = db.createStatement().executeQuery("select * from information_schema.query_statistics");
            while (log.next()) {
                for (int i = 0; i < log.getInt("execution_count"); i++) {
                    System.out.println("statement: " + log.getString("sql_statement"));
                }
            }
        }
    }

    static void job(Connection db) throws SQLException {
        new Stranger().execute("nothing");
        early.executeQuery().close(); // early
        try (Statement plain = db.createStatement()) {
            for (int id = 0; id < 6; id++) {
                plain.executeQuery("select id from pasted where name = 'secret''" + id + "' /* secret */").close(); // loop
            }
            plain.execute("select id from pasted where name = 'secret'"); // once
            plain.executeUpdate("delete from listed where id in (31337)");
            plain.executeUpdate("delete from listed where id in (1, 2, 31337)");
            plain.addBatch("drop table secret");
            plain.clearBatch();
            plain.addBatch("insert into mixed values (1, 'secret'), (2, 'secret')");
            plain.addBatch("delete from mixed where id = 31337");
            plain.executeBatch();
            plain.executeBatch();
        }
        try (PreparedStatement insert = db.prepareStatement("insert into batched values (?, ?)")) {
            for (int id = 1; id <= 5; id++) {
                insert.setInt(1, id);
                insert.setString(2, "secret");
                insert.addBatch();
                if (id >= 4) {
                    insert.executeBatch();
                }
            }
        }
        try (PreparedStatement select = db.prepareStatement("select id from hidden")) {
            ((Books) frame.Proxies.repository(Books.class, select)).exists(); // repository
        }
        if (!db.getMetaData().getDriverName().contains("SQLite")) {
            try (CallableStatement call = db.prepareCall("select id from called")) {
                call.execute();
            }
        }
    }

    /** Each tests a connection whenever it lends one, and those that can keep prepared statements. */
    private static Map<String, Callable<Connection>> pools(String url) {
        System.setProperty("com.zaxxer.hikari.aliveBypassWindowMs", "0");
        HikariDataSource hikari = new HikariDataSource();
        hikari.setJdbcUrl(url);
        hikari.setMaximumPoolSize(1);
        hikari.setConnectionTestQuery(PING);
        BasicDataSource dbcp = new BasicDataSource();
        dbcp.setUrl(url);
        dbcp.setPoolPreparedStatements(true);
        dbcp.setValidationQuery(PING);
        org.apache.tomcat.jdbc.pool.DataSource tomcat = new org.apache.tomcat.jdbc.pool.DataSource();
        tomcat.setUrl(url);
        tomcat.setInitialSize(1);
        tomcat.setJdbcInterceptors("StatementCache(prepared=true)");
        tomcat.setTestOnBorrow(true);
        tomcat.setValidationInterval(0);
        tomcat.setValidationQuery(PING);
        Map<String, Callable<Connection>> pools = new LinkedHashMap<>();
        pools.put("none", () -> DriverManager.getConnection(url));
        pools.put("hikari", hikari::getConnection);
        pools.put("dbcp", dbcp::getConnection);
        pools.put("tomcat", tomcat::getConnection);
        pools.put("proxies", () -> (Connection) frame.Proxies.around(Connection.class, DriverManager.getConnection(url)));
        return pools;
    }
}
