// Edges follow the method that really ran: virtual calls, reflection, method handles and proxies.
package app;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

public class Dispatch {
    public interface Animal {
        int legs();
    }

    public static class Bird implements Animal {
        @Override
        public int legs() {
            return 2;
        }
    }

    public static class Cat implements Animal {
        @Override
        public int legs() {
            return 4;
        }
    }

    public static class Kitten extends Cat {}

    public static class Chimera extends Cat {
        // edge $Chimera.legs $Cat.legs 25000
        @Override
        public int legs() {
            return super.legs() + 2;
        }
    }

    // edge virtual $Bird.legs 25000
    // edge virtual $Cat.legs 50000
    // edge virtual $Chimera.legs 25000
    static int virtual(Animal animal) {
        return animal.legs();
    }

    // After some calls, older JDKs generate an accessor class.
    // edge reflective $Bird.legs 100
    static int reflective(Method legs) throws Exception {
        return (Integer) legs.invoke(new Bird());
    }

    // edge throughHandle $Bird.legs 200
    static int throughHandle(MethodHandle legs) throws Throwable {
        return (int) legs.invokeExact(new Bird());
    }

    // expect intercept 100
    static Object intercept(Object proxy, Method method, Object[] arguments) {
        return method.getName().length();
    }

    // expect $Bird.legs 25300
    // expect $Cat.legs 75000
    public static void main(String[] args) throws Throwable {
        Animal[] animals = {new Bird(), new Cat(), new Kitten(), new Chimera()};
        Method method = Bird.class.getMethod("legs");
        MethodHandle handle = MethodHandles.lookup().findVirtual(Bird.class, "legs", MethodType.methodType(int.class));
        Class<?>[] interfaces = {Animal.class};
        Animal proxy = (Animal) Proxy.newProxyInstance(Animal.class.getClassLoader(), interfaces, Dispatch::intercept);
        long legs = 0;
        for (int i = 0; i < 100_000; i++) legs += virtual(animals[i % 4]);
        for (int i = 0; i < 100; i++) legs += reflective(method) + proxy.legs();
        for (int i = 0; i < 200; i++) legs += throughHandle(handle);
        System.out.println(legs);
    }
}
