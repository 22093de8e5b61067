package cepbench.flink.common;

import cepbench.kit.JavaCalls;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/** One of the kit's static methods, in a form that Flink can send to a task. */
public final class JavaFunction implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final int arity;
    private transient MethodHandle handle;

    /** The name is one that {@link JavaCalls} gives. */
    public JavaFunction(String name, int arity) {
        this.name = name;
        this.arity = arity;
    }

    public Object apply(Object[] arguments) {
        try {
            if (handle == null) {
                handle = MethodHandles.publicLookup().unreflect(method())
                        .asType(MethodType.genericMethodType(arity)).asSpreader(Object[].class, arity);
            }
            return (Object) handle.invokeExact(arguments);
        } catch (Throwable failure) {
            throw new IllegalStateException(name + " failed", failure);
        }
    }

    private Method method() throws NoSuchMethodException {
        for (Class<?> owner : JavaCalls.CLASSES) {
            for (Method method : owner.getMethods()) {
                boolean fits = method.isVarArgs() || method.getParameterCount() == arity;
                if (fits && name.equals(owner.getSimpleName() + "." + method.getName())) {
                    return method;
                }
            }
        }
        throw new NoSuchMethodException(name);
    }
}
