import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/**
 * Makes every kind of call, in methods so short that most samples fall where a frame is being built
 * or taken down. With -XX:-OmitStackTraceInFastThrow, C2's code is deoptimised at each trap().
 */
public final class Chains {
    static final MethodType INT_TO_INT = MethodType.methodType(int.class, int.class);
    static final MethodHandle[] handles = {handle("handledFirst"), handle("handledSecond")};
    static final MutableCallSite site = new MutableCallSite(handles[0]);
    static final MethodHandle throughSite = site.dynamicInvoker();
    static final Shape[] shapes = {new Circle(), new Square(), new Star(), new Ring()};
    static final Sided[] sided = Arrays.copyOf(shapes, shapes.length, Sided[].class);
    static final byte[] from = new byte[4096], to = new byte[4096];
    static final String text = new String(new char[2000]) + "end";
    static final BigInteger big = BigInteger.TEN.pow(600);
    static final CRC32 crc = new CRC32();
    static final Object[][] kept = new Object[1024][];
    static Method reflected;
    static MessageDigest digest;
    static Cipher cipher;
    static int sink, steps;
    static double real;

    interface Sided {
        int sides(int x);
    }

    abstract static class Shape implements Sided {
        abstract int area(int x);
    }

    static final class Circle extends Shape {
        @Override public int sides(int x) { return x + 1; }

        @Override int area(int x) { return inner(x); }
    }

    static final class Square extends Shape {
        @Override public int sides(int x) { return x + 4; }

        @Override int area(int x) { return x * x; }
    }

    static final class Star extends Shape {
        @Override public int sides(int x) { return middle(x); }

        @Override int area(int x) { return x ^ 5; }
    }

    static final class Ring extends Shape {
        @Override public int sides(int x) { return x - 2; }

        @Override synchronized int area(int x) { return x >> 1; }
    }

    static int inner(int x) { return x * 31 / (x | 1); }

    static int middle(int x) { return inner(x + 1) + inner(x + 2); }

    static int outer(int x) { return middle(x) ^ middle(x + 3); }

    static void inline() { for (int i = 0; i < 600; i++) sink += outer(i); }

    static int bottom(int x) { return (int) Split.mix(x, 100); }

    static int ping(int frames) { return frames == 1 ? bottom(sink) : pong(frames - 1, 1, 2, 3, 4, 5, 6, 7) + 1; }

    /** Has more arguments than registers, so that adapters must move the stack pointer. */
    static int pong(int frames, long a, long b, long c, long d, long e, long f, long g) {
        return ping(frames - 1) + (int) (a + b + c + d + e + f + g);
    }

    static void recurse() { for (int i = 0; i < 30; i++) sink += ping(41); }

    static void dispatch() { for (int i = 0; i < 800; i++) sink += shapes[i & 3].area(i) + sided[i & 3].sides(i); }

    static int reflectedTarget(int x) { return inner(x); }

    static void reflect() throws Exception {
        for (int i = 0; i < 30; i++) {
            sink += (Integer) reflected.invoke(null, i) + Class.forName("Chains").getModifiers();
        }
    }

    static int handledFirst(int x) { return inner(x); }

    static int handledSecond(int x) { return middle(x); }

    static void invokeHandles() throws Throwable {
        for (int i = 0; i < 300; i++) sink += (int) handles[i & 1].invokeExact(i);
    }

    static int thrower(int x) { throw new IllegalStateException(); }

    static int rethrower(int x) {
        try {
            return thrower(x);
        } finally {
            sink++;
        }
    }

    static void raise() {
        for (int i = 0; i < 3; i++) {
            try {
                sink += rethrower(i);
            } catch (IllegalStateException e) {
                sink++;
            }
        }
    }

    static int trap(int index) { return from[index]; }

    static int aboveTrap(int index) {
        try {
            return trap(index);
        } catch (ArrayIndexOutOfBoundsException e) {
            return 1;
        }
    }

    /** Triggers deoptimisations. Setting a new call site target also invalidates the compiled callers on the stack. */
    static void deoptimise() throws Throwable {
        for (int i = 100; i >= -2; i--) sink += aboveTrap(i) + (int) throughSite.invokeExact(i);
        if (++steps % 256 == 0) site.setTarget(handles[steps / 256 & 1]);
    }

    static void intrinsics() throws Exception {
        for (int i = 0; i < 20; i++) {
            System.arraycopy(from, i, to, 0, 4000);
            real += Math.pow(i, 1.5) + Math.sin(i) + Math.log(i + 1) + System.nanoTime();
        }
        crc.update(from, 0, from.length);
        digest.update(from, 0, 128);
        cipher.update(from, 0, 64, to);
        sink += text.indexOf("end") + big.multiply(big).bitLength();
        sink += Base64.getEncoder().encode(Arrays.copyOf(from, 200), to);
    }

    static void calledBack() { sink += (int) Native.burn(200); }

    static void crossJni() { for (int i = 0; i < 15; i++) Native.upcall(Chains::calledBack); }

    /** Keeps the garbage collector and its barriers busy. */
    static void allocate() {
        for (int i = 0; i < 20; i++) {
            int slot = (steps * 21 + i) % kept.length;
            Object older = kept[slot] == null ? null : kept[slot][0];
            kept[slot] = new Object[] {new long[2][100], to.clone(), older};
        }
    }

    static void step() {
        try {
            inline();
            recurse();
            dispatch();
            reflect();
            invokeHandles();
            raise();
            deoptimise();
            intrinsics();
            crossJni();
            allocate();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    static MethodHandle handle(String name) {
        try {
            return MethodHandles.lookup().findStatic(Chains.class, name, INT_TO_INT);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        reflected = Chains.class.getDeclaredMethod("reflectedTarget", int.class);
        digest = MessageDigest.getInstance("SHA-256");
        cipher = Cipher.getInstance("AES/CTR/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"));
        crossJni(); // Links the native methods now, so that linking is not sampled as work.
        Work.repeat(args, Chains::step);
    }
}
