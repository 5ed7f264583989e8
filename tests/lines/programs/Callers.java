import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Consumer;

/** A comment gives the edges that can be proved into a method. In each trap, the sites' counts equal the method's. */
public class Callers {
    static void plain() {} // into plain: direct=3 main=1

    private void secret() {} // into secret: main=1

    static void direct() {
        plain();
        plain();
        plain();
    }

    interface Job {
        void work();
    }

    static class Only implements Job {
        public void work() {} // into Only.work: single=7
    }

    static class Heir extends Only {} // into Only.<init>: Heir.<init>=1

    static void single(Job job) {
        for (int i = 0; i < 7; i++) job.work();
    }

    static class Shape {
        void draw() {} // into Shape.draw: Circle.draw=2 several=1
    }

    static class Circle extends Shape {
        void draw() { // into Circle.draw: several=2
            super.draw();
        }
    }

    static class Square extends Shape {
        void draw() {} // into Square.draw: several=1
    }

    static void several(Shape... shapes) {
        for (Shape shape : shapes) shape.draw();
    }

    interface Side {
        void turn();

        default void rest() {} // into Side.rest: first=2
    }

    static class Left implements Side {
        public void turn() {} // into Left.turn:
    }

    static class Right implements Side {
        public void turn() {} // into Right.turn:
    }

    static void first(Side side) {
        side.turn();
        side.rest();
        side.rest();
    }

    static void second(Side side) {
        side.turn();
    }

    interface Rank<T> {
        int compareTo(T other);
    }

    static class Version implements Rank<String> {
        public int compareTo(String other) { // into Version.compareTo: Version.compareTo=1 generic=1
            return 0;
        }
    }

    static void generic(Rank<String> rank) {
        rank.compareTo("");
    }

    static class Box {
        int size() { // into Box.size: namesakes=1
            return 0;
        }
    }

    static int namesakes() {
        return new Box().size() + new java.util.BitSet().size();
    }

    static void reflected() {} // into reflected: hidden>=2

    void onNull() {} // into onNull:

    static void overflow() { // into overflow:
        overflow();
    }

    static class Broken {
        static {
            hide(Broken.class, "linked", null);
            if (true) throw new IllegalStateException();
        }

        static void linked() {} // into Broken.linked:
    }

    static class Base {
        void overridden() {} // into Base.overridden:
    }

    static class Library extends Base {
        void overridden() {}
    }

    interface Step {
        void take();
    }

    static class Written implements Step {
        public void take() {} // into Written.take:
    }

    interface Service {
        void serve();
    }

    static class Real implements Service {
        public void serve() {} // into Real.serve:
    }

    public static class Plugin {
        public void start() {} // into Plugin.start:
    }

    public static class Gone extends Plugin {
        public void start() {}
    }

    static void hidden() throws Exception {
        reflected();
        reflected();
        hide(Callers.class, "reflected", null);
        hide(Callers.class, "onNull", new Callers());
        hide(Callers.class, "overflow", null);
        hide(Base.class, "overridden", new Base());
        ((Consumer<Written>) Written::take).accept(new Written());
        hide(Real.class, "serve", new Real());
        hide(Plugin.class, "start", new Plugin());
    }

    static void hide(Class<?> type, String method, Object receiver) {
        try {
            type.getDeclaredMethod(method).invoke(receiver);
        } catch (ReflectiveOperationException e) {
            if (!(e.getCause() instanceof StackOverflowError)) throw new AssertionError(e);
        }
    }

    static void traps(Callers none, Base library, Step lambda, Service proxy) {
        try {
            none.onNull();
        } catch (NullPointerException expected) {
            library.overridden();
        }
        try {
            Broken.linked();
        } catch (LinkageError expected) {
            lambda.take();
        }
        proxy.serve();
    }

    static void unloaded() throws Exception {
        URL[] path = {Callers.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader(path) {
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                return name.endsWith("Gone") ? findClass(name) : super.loadClass(name, resolve);
            }
        };
        ((Plugin) loader.loadClass("Callers$Gone").getConstructor().newInstance()).start();
    }

    public static void main(String[] arguments) throws Exception {
        plain();
        new Callers().secret();
        direct();
        single(new Heir());
        several(new Shape(), new Circle(), new Circle(), new Square());
        first(new Left());
        second(new Right());
        generic(new Version());
        namesakes();
        hidden();
        Class<?>[] service = {Service.class};
        traps(null, new Library(), () -> {}, (Service) Proxy.newProxyInstance(Callers.class.getClassLoader(), service, (a, b, c) -> null));
        unloaded();
        System.gc();
    }
}
