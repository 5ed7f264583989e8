// Built with `ldc2 --fdmd-trace-functions`, this writes names.log, whose summary has D's own spellings.
module app.names;

struct Größe(T, int n, string s, bool b, ulong u, char c) { T v; this(T x) { v = x; } T get() const { return v; } }
struct Point { int x, y; }
enum Colour { red, green }
class Shape {
    int draw(ref int a, out long b, lazy string c, scope int delegate(int) pure d, int[3] e, int[string] f,
            void function() g, shared(Point)* h, Colour i, int[] rest...) { return a; }
}
extern (C) int plain(int x) { return x; }
bool even(int n) { return n == 0 || odd(n - 1); }
bool odd(int n) { return n != 0 && even(n - 1); }
int twice(int x) { return 2 * x; }
long twice(long x) { return 2 * x; }
int apply(alias f, int[] list, int[int] map)(Point p, Point q) { return f(p.x); }

void main() {
    int a;
    long b;
    int inner(int x) { return x + a; }
    new Shape().draw(a, b, "x", x => x, [1, 2, 3], null, null, null, Colour.red, 1, 2);
    Größe!(double, -3, "hi\n", true, 7, 'c')(1.0).get();
    apply!(inner, [1, 2], [3: 4])(Point(), Point());
    plain(twice(even(7)));
    twice(1L);
}
