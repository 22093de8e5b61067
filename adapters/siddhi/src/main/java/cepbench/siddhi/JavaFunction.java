package cepbench.siddhi;

import cepbench.kit.JavaCalls;
import io.siddhi.core.config.SiddhiQueryContext;
import io.siddhi.core.event.ComplexEvent;
import io.siddhi.core.executor.ConstantExpressionExecutor;
import io.siddhi.core.executor.ExpressionExecutor;
import io.siddhi.core.executor.function.FunctionExecutor;
import io.siddhi.core.util.config.ConfigReader;
import io.siddhi.core.util.snapshot.state.State;
import io.siddhi.core.util.snapshot.state.StateFactory;
import io.siddhi.query.api.definition.Attribute;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * The extension {@code java('Functions.sqrt', x)}, which calls one of the kit's static methods. Siddhi's
 * core leaves nearly all functions to extensions. A bool that can be null is given as an object, since Siddhi
 * would make it false.
 */
@SuppressWarnings("serial")
public final class JavaFunction extends FunctionExecutor<State> {
    private static final Map<Class<?>, Attribute.Type> TYPES = Map.of(Long.class, Attribute.Type.LONG,
            Double.class, Attribute.Type.DOUBLE, String.class, Attribute.Type.STRING,
            boolean.class, Attribute.Type.BOOL, Boolean.class, Attribute.Type.OBJECT);
    /** Later passes use the same handles, and so the code that the JVM has optimised. */
    private static final Map<String, MethodHandle> HANDLES = new HashMap<>();

    private ExpressionExecutor[] operands;
    private MethodHandle handle;
    private Attribute.Type type;
    private boolean isConstant;
    private Object constant;

    @Override
    protected StateFactory<State> init(ExpressionExecutor[] arguments, ConfigReader config, SiddhiQueryContext query) {
        if (arguments.length == 0 || !(arguments[0] instanceof ConstantExpressionExecutor name)) {
            throw new IllegalArgumentException("java() takes the name of a method first");
        }
        operands = Arrays.copyOfRange(arguments, 1, arguments.length);
        Method method = find(name.getValue().toString(), operands.length);
        handle = HANDLES.computeIfAbsent(method + "/" + operands.length, key -> spreading(method, operands.length));
        type = TYPES.get(method.getReturnType());
        if (type == null) {
            type = operands[0].getReturnType() == Attribute.Type.BOOL ? Attribute.Type.OBJECT
                    : operands[0].getReturnType();
        }
        if (Arrays.stream(operands).allMatch(JavaFunction::isConstant)) {
            constant = execute((ComplexEvent) null);
            isConstant = true;
        }
        return null;
    }

    @Override
    public Attribute.Type getReturnType() {
        return type;
    }

    @Override
    public Object execute(ComplexEvent event) {
        if (isConstant) {
            return constant;
        }
        Object[] values = new Object[operands.length];
        for (int place = 0; place < values.length; place++) {
            values[place] = operands[place].execute(event);
        }
        return execute(values, null);
    }

    @Override
    protected Object execute(Object[] values, State state) {
        try {
            return (Object) handle.invokeExact(values);
        } catch (Throwable failure) {
            throw new IllegalStateException("a function failed", failure);
        }
    }

    @Override
    protected Object execute(Object value, State state) {
        return execute(new Object[] {value}, state);
    }

    private static boolean isConstant(ExpressionExecutor operand) {
        return operand instanceof ConstantExpressionExecutor
                || (operand instanceof JavaFunction call && call.isConstant);
    }

    private static Method find(String name, int arity) {
        return JavaCalls.CLASSES.stream().flatMap(owner -> Arrays.stream(owner.getMethods()))
                .filter(method -> JavaCalls.CLASSES.contains(method.getDeclaringClass()))
                .filter(method -> name.equals(method.getDeclaringClass().getSimpleName() + "." + method.getName()))
                .filter(method -> method.isVarArgs() || method.getParameterCount() == arity).findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no " + name + " of " + arity + " operands"));
    }

    private static MethodHandle spreading(Method method, int arity) {
        try {
            MethodHandle direct = MethodHandles.publicLookup().unreflect(method);
            // A handle can spread only 255 operands, and these methods take any number as they are.
            if (method.isVarArgs() && method.getParameterTypes()[0] == Object[].class) {
                return direct.asFixedArity().asType(MethodType.methodType(Object.class, Object[].class));
            }
            return direct.asType(MethodType.genericMethodType(arity)).asSpreader(Object[].class, arity);
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException("the kit's methods are public", hidden);
        }
    }
}
