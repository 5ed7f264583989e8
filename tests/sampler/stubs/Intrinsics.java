package app;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.*;
import java.util.*;
import java.util.zip.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** Methods whose time is in HotSpot's hand-written code. Each is small enough to be inlined into its loop. */
public class Intrinsics {
    static long sink;
    static byte[] bytes = new byte[4096], sameBytes = new byte[4096], output = new byte[8192], encoded;
    static byte[] manyBytes = new byte[1 << 15], otherBytes = new byte[1 << 16];
    static int[] ints = new int[4096], sorted = new int[200];
    static long[] longs = new long[4096];
    static Object[] objects = new Object[2048], otherObjects = new Object[2048];
    static String[] strings = new String[2048];
    static Object untypedSource = longs, untypedTarget = longs.clone(), kept;
    static String text, sameText;
    static BigInteger big, modulus;
    static MessageDigest digest;
    static Cipher cipher;
    static double angle = 0.7;

    interface Shape { int sides(); }
    interface Marked {}
    interface Absent {}
    abstract static class Polygon implements Shape, Comparable<Object>, Cloneable, Marked {
        abstract int corners();
        public int compareTo(Object other) { return 0; }
    }
    static class Triangle extends Polygon { public int sides() { return 3; } int corners() { return 3; } }
    static class Square extends Polygon { public int sides() { return 4; } int corners() { return 4; } }
    static class Pentagon extends Polygon { public int sides() { return 5; } int corners() { return 5; } }
    static Polygon[] polygons = new Polygon[600];
    static Shape[] shapes = polygons;
    static Object[] anything = polygons;

    static void md5() { digest.update(bytes); }
    static void sha1() { digest.update(bytes); }
    static void sha256() { digest.update(bytes); }
    static void sha512() { digest.update(bytes); }
    static void sha3() { digest.update(bytes); }
    static void cbc() throws Exception { cipher.update(bytes, 0, 4096, output); }
    static void ctr() throws Exception { cipher.update(bytes, 0, 4096, output); }
    static void gcm() throws Exception { seal(); }
    static void chacha() throws Exception { seal(); }
    static void crc() { CRC32 sum = new CRC32(); sum.update(bytes, 0, 4096); sink += sum.getValue(); }
    static void adler() { Adler32 sum = new Adler32(); sum.update(bytes, 0, 4096); sink += sum.getValue(); }
    static void encode() { sink += Base64.getEncoder().encode(bytes, output); }
    static void decode() { sink += Base64.getDecoder().decode(encoded, output); }
    static void multiply() { kept = big.multiply(modulus); }
    static void square() { kept = big.multiply(big); }
    static void modPow() { kept = big.modPow(BigInteger.TEN, modulus); }
    static void sine() { for (int i = 0; i < 50; i++) angle = Math.sin(angle + 1) + Math.tan(angle / 4); }
    static void power() { for (int i = 0; i < 50; i++) angle = Math.log(Math.pow(Math.exp(angle % 1), 1.1) + 1); }
    static void copyBytes() { System.arraycopy(manyBytes, 0, otherBytes, 1, manyBytes.length); }
    static void copyOverlapping() { System.arraycopy(ints, 0, ints, 1, 4000); }
    static void copyReferences() { System.arraycopy(objects, 0, otherObjects, 0, 2000); }
    static void copyChecked() { System.arraycopy(objects, 0, strings, 0, 2000); }
    static void copyUntyped() { System.arraycopy(untypedSource, 0, untypedTarget, 0, 4000); }
    static void copyInRounds() { System.arraycopy(objects, 0, strings, 0, 2000); }
    static void copyOf() { kept = Arrays.copyOf(objects, 2000, String[].class); }
    static void cloneArray() { kept = longs.clone(); }
    static void fill() { Arrays.fill(ints, (int) sink); }
    static void sort() { for (int i = 0; i < 200; i++) sorted[i] = i * 0x9E3779B9; Arrays.sort(sorted); }
    static void mismatch() { if (Arrays.equals(bytes, sameBytes)) sameBytes[0] = bytes[0]; }
    static void compare() { sink += text.compareTo(sameText); }
    static void search() { sink += text.indexOf("needle"); }
    static void toBytes() { kept = text.getBytes(StandardCharsets.UTF_8); }
    static void interfaceCalls() { for (Shape shape : shapes) sink += shape.sides(); }
    static void virtualCalls() { for (Polygon polygon : polygons) sink += polygon.corners(); }
    static void subtypeChecks() { for (Object it : anything) if (it instanceof Absent || it instanceof Marked) sink++; }
    static void clock() { for (int i = 0; i < 50; i++) sink += System.nanoTime(); }

    /** These ciphers take only so much with one nonce. */
    static void seal() throws Exception {
        if (++sink % 4096 == 0) hasCipher(cipher.getAlgorithm());
        cipher.update(bytes, 0, 4096, output);
    }

    /** Its code comes next after a stub's call, though it seldom runs. */
    static void neighbour() { sink += Thread.holdsLock(text) ? 1 : Math.abs(sink) & 1; }

    static boolean hasDigest(String name) {
        try {
            digest = MessageDigest.getInstance(name);
            return true;
        } catch (NoSuchAlgorithmException e) {
            return false;
        }
    }

    static boolean hasCipher(String name) throws Exception {
        if (name.startsWith("ChaCha") && Security.getProviders("Cipher." + name) == null) return false;
        cipher = Cipher.getInstance(name);
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[32], name.split("[/-]")[0]));
        return true;
    }

    public static void main(String[] args) throws Throwable {
        Arrays.fill(objects, "name");
        for (int i = 0; i < polygons.length; i++) polygons[i] = i % 3 == 0 ? new Triangle() : i % 3 == 1 ? new Square() : new Pentagon();
        encoded = Base64.getEncoder().encode(bytes);
        text = new String(encoded, StandardCharsets.UTF_8);
        sameText = new String(encoded, StandardCharsets.UTF_8);
        big = new BigInteger(2000, new Random(1));
        modulus = new BigInteger(2048, new Random(2)).setBit(0);

        Phases phases = new Phases(args);
        if (hasDigest("MD5")) phases.run("md5", n -> { while (n-- > 0) md5(); });
        if (hasDigest("SHA-1")) phases.run("sha1", n -> { while (n-- > 0) sha1(); });
        if (hasDigest("SHA-256")) phases.run("sha256", n -> { while (n-- > 0) sha256(); });
        if (hasDigest("SHA-512")) phases.run("sha512", n -> { while (n-- > 0) sha512(); });
        if (hasDigest("SHA3-256")) phases.run("sha3", n -> { while (n-- > 0) sha3(); });
        if (hasCipher("AES/CBC/NoPadding")) phases.run("cbc", n -> { while (n-- > 0) cbc(); });
        if (hasCipher("AES/CTR/NoPadding")) phases.run("ctr", n -> { while (n-- > 0) ctr(); });
        if (hasCipher("AES/GCM/NoPadding")) phases.run("gcm", n -> { while (n-- > 0) gcm(); });
        if (hasCipher("ChaCha20-Poly1305")) phases.run("chacha", n -> { while (n-- > 0) chacha(); });
        phases.run("crc", n -> { while (n-- > 0) crc(); });
        phases.run("adler", n -> { while (n-- > 0) adler(); });
        phases.run("encode", n -> { while (n-- > 0) encode(); });
        phases.run("decode", n -> { while (n-- > 0) decode(); });
        phases.run("multiply", n -> { while (n-- > 0) multiply(); });
        phases.run("square", n -> { while (n-- > 0) square(); });
        phases.run("modPow", n -> { while (n-- > 0) modPow(); });
        phases.run("sine", n -> { while (n-- > 0) sine(); });
        phases.run("power", n -> { while (n-- > 0) power(); });
        phases.run("copyBytes", n -> { while (n-- > 0) copyBytes(); });
        phases.run("copyOverlapping", n -> { while (n-- > 0) copyOverlapping(); });
        phases.run("copyReferences", n -> { while (n-- > 0) copyReferences(); });
        phases.run("copyChecked", n -> { while (n-- > 0) copyChecked(); });
        phases.run("copyUntyped", n -> { while (n-- > 0) copyUntyped(); });
        phases.run("copyInRounds", n -> { for (; n > 0; n -= 100, neighbour()) for (int i = 0; i < Math.min(n, 100); i++) copyInRounds(); });
        phases.run("copyOf", n -> { while (n-- > 0) copyOf(); });
        phases.run("cloneArray", n -> { while (n-- > 0) cloneArray(); });
        phases.run("fill", n -> { while (n-- > 0) fill(); });
        phases.run("sort", n -> { while (n-- > 0) sort(); });
        phases.run("mismatch", n -> { while (n-- > 0) mismatch(); });
        phases.run("compare", n -> { while (n-- > 0) compare(); });
        phases.run("search", n -> { while (n-- > 0) search(); });
        phases.run("toBytes", n -> { while (n-- > 0) toBytes(); });
        phases.run("interfaceCalls", n -> { while (n-- > 0) interfaceCalls(); });
        phases.run("virtualCalls", n -> { while (n-- > 0) virtualCalls(); });
        phases.run("subtypeChecks", n -> { while (n-- > 0) subtypeChecks(); });
        phases.run("clock", n -> { while (n-- > 0) clock(); });
    }
}
