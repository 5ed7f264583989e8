// A probed class has the same members, modifiers, annotations and default serialVersionUID.
package app;

import java.io.ByteArrayOutputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

public class Reflection {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.TYPE_USE})
    @interface Tag {
        int value();
    }

    // It has no static initialiser, and gaining one would change its serialVersionUID.
    @SuppressWarnings("serial")
    static class Account implements Serializable {
        private long balance = 5;

        // expect $Account.<init> 1
        Account() {}

        // The annotations in the body point into its bytecode.
        // expect $Account.deposit 1
        @Tag(1)
        protected synchronized <T extends Number> long deposit(List<@Tag(2) T> amounts) {
            for (@Tag(3) Object amount : amounts) balance += ((@Tag(4) Number) amount).longValue();
            return balance;
        }
    }

    // expect printSorted 6
    static void printSorted(Object[] items) {
        Arrays.stream(items).map(Object::toString).sorted().forEach(System.out::println);
    }

    public static void main(String[] args) throws Exception {
        Account account = new Account();
        System.out.println(account.deposit(Arrays.asList(1, 2)));
        printSorted(Account.class.getDeclaredFields());
        printSorted(Account.class.getDeclaredMethods());
        printSorted(Account.class.getDeclaredConstructors());
        printSorted(Account.class.getInterfaces());
        printSorted(Reflection.class.getDeclaredClasses());
        Method deposit = Account.class.getDeclaredMethod("deposit", List.class);
        printSorted(deposit.getAnnotations());
        System.out.println(deposit.toGenericString());

        System.out.println(ObjectStreamClass.lookup(Account.class).getSerialVersionUID());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(account);
        }
        System.out.println(Arrays.toString(bytes.toByteArray()));
    }
}
