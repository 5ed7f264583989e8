package app;

import java.sql.*;
import java.util.*;

/** Two threads work without a pause until a line comes, and then it prints what they did. With `sql`, they query too. */
public class Works extends Thread {
    static volatile boolean isOver;
    static boolean hasSql;
    long units, steps, thirds, statements;

    int step(int n) {
        steps++;
        if (n % 3 == 0) {
            thirds++; // thirds
        } else if (n < 0) {
            n = 0; // never
        }
        return n;
    }

    void unit(Statement statement) throws SQLException {
        units++;
        for (int i = 0; i < 2000; i++) step(i); // loop
        if (hasSql) {
            statement.executeQuery("select " + statements++).close();
        }
    }

    public void run() {
        try {
            Statement statement = hasSql ? DriverManager.getConnection("jdbc:h2:mem:").createStatement() : null;
            while (!isOver) unit(statement);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        hasSql = args.length > 0;
        Scanner input = new Scanner(System.in);
        System.out.println("ready");
        input.nextLine();
        Works a = new Works(), b = new Works();
        for (Works it : new Works[] {a, b}) {
            it.setName("works");
            it.start();
        }
        input.nextLine();
        isOver = true;
        for (Works it : new Works[] {a, b}) it.join();
        System.out.println("did " + (a.units + b.units) + " " + (a.steps + b.steps) + " " + (a.thirds + b.thirds) + " "
                + (a.statements + b.statements) + " in all");
        input.hasNextLine();
    }
}
