import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/**
 * Works under two lambdas, a proxy, reflection and a method handle. With an argument it first makes other classes of
 * these kinds, so that the numbers in their names differ.
 */
public final class Generated {
    public static void work() {
        Burn.java(7); // Longer than a tick of the kernel, so that no caller can go without samples.
    }

    public static void idle() { }

    static Object proxy(Class<?> type, Method target) {
        return Proxy.newProxyInstance(Generated.class.getClassLoader(), new Class<?>[] {type},
                (proxy, method, arguments) -> target.invoke(null));
    }

    public static void main(String[] args) throws Throwable {
        if (args.length > 0) {
            AutoCloseable other = (AutoCloseable) proxy(AutoCloseable.class, Generated.class.getMethod("idle"));
            Runnable nothing = Generated::idle;
            nothing.run();
            for (int i = 0; i < 20; i++) other.close();
        }
        Runnable first = () -> work();
        Runnable second = () -> work();
        Runnable proxied = (Runnable) proxy(Runnable.class, Generated.class.getMethod("work"));
        MethodHandle handle = MethodHandles.lookup().findStatic(Generated.class, "work",
                MethodType.methodType(void.class));
        for (int i = 0; i < 17; i++) {
            first.run();
            second.run();
            proxied.run();
            handle.invokeExact();
        }
    }
}
