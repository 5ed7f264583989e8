package demo;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Prices a day's orders. Its profile shows three things: a method that is slow because of how often it calls
 * another, one that is slow by itself, and one that only waits.
 */
public final class Shop {
    private static final int PRODUCTS = 2_000;
    private static final int ORDERS = 20_000;
    private static final int LINES_PER_ORDER = 5;
    private static final int ORDERS_PER_BATCH = 1_000;

    public static void main(String[] args) throws InterruptedException {
        Catalog catalog = new Catalog(PRODUCTS);
        Random random = new Random(1);
        long takings = 0;
        long signatures = 0;
        for (int order = 1; order <= ORDERS; order++) {
            long cents = price(catalog, random);
            takings += cents;
            signatures += Receipt.sign(cents);
            if (order % ORDERS_PER_BATCH == 0) {
                Bank.settle();
            }
        }
        System.out.println(ORDERS + " orders, " + takings + " cents, signature " + Long.toHexString(signatures));
    }

    static long price(Catalog catalog, Random random) {
        long cents = 0;
        for (int line = 0; line < LINES_PER_ORDER; line++) {
            cents += catalog.find(Product.codeOf(random.nextInt(PRODUCTS))).cents();
        }
        return cents;
    }
}

final class Catalog {
    private final List<Product> products = new ArrayList<>();

    Catalog(int size) {
        for (int number = 0; number < size; number++) {
            products.add(new Product(Product.codeOf(number), 100 + number));
        }
    }

    /** The needless work: a thousand comparisons on average, where a map would make one. */
    Product find(String code) {
        for (Product product : products) {
            if (product.hasCode(code)) {
                return product;
            }
        }
        throw new IllegalArgumentException(code);
    }
}

final class Product {
    private final String code;
    private final long cents;

    Product(String code, long cents) {
        this.code = code;
        this.cents = cents;
    }

    static String codeOf(int number) {
        return "P-" + number;
    }

    boolean hasCode(String other) {
        return code.equals(other);
    }

    long cents() {
        return cents;
    }
}

final class Receipt {
    /** Few calls, each of them slow. */
    static long sign(long cents) {
        long hash = cents;
        for (int round = 0; round < 6_000; round++) {
            hash = (hash ^ hash >>> 31) * 0x9E3779B97F4A7C15L + round;
        }
        return hash;
    }
}

final class Bank {
    /** Takes time, but no CPU. */
    static void settle() throws InterruptedException {
        Thread.sleep(10);
    }
}
