package cepbench.flink.sql;

import cepbench.flink.common.JavaFunction;
import cepbench.kit.Functions;
import cepbench.kit.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;

/** The functions that Flink SQL lacks or defines otherwise, as user-defined ones. Flink needs their classes public. */
public final class UserFunctions {
    private final TableEnvironment tables;
    private final Set<String> registered = new HashSet<>();

    UserFunctions(TableEnvironment tables) {
        this.tables = tables;
    }

    static DataType of(Type type) {
        return switch (type) {
            case INT -> DataTypes.BIGINT();
            case FLOAT -> DataTypes.DOUBLE();
            case TEXT -> DataTypes.STRING();
            case BOOLEAN -> DataTypes.BOOLEAN();
        };
    }

    /** A call of one of the kit's methods. */
    String call(String method, Type type, List<String> arguments) {
        String name = method.substring(method.indexOf('.') + 1) + "_" + type.name().toLowerCase(Locale.ROOT);
        ScalarFunction function = new KitFunction(new JavaFunction(method, arguments.size()), type);
        return call(name + arguments.size(), function, arguments);
    }

    String finite(String number) {
        return call("finite", new Finite(), List.of(number));
    }

    String unsignedZero(String number) {
        return call("unsigned_zero", new UnsignedZero(), List.of(number));
    }

    String ticks(String timestamp) {
        return call("ticks", new Ticks(), List.of(timestamp));
    }

    private String call(String name, ScalarFunction function, List<String> arguments) {
        if (registered.add(name)) {
            tables.createTemporarySystemFunction(name, function);
        }
        return Sql.call(name, arguments);
    }

    /** A float that is not finite is null in the language, and goes on as it is in Flink. */
    public static final class Finite extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        public Double eval(Double number) {
            return Functions.finite(number);
        }
    }

    /** Flink compares keys as bytes, which tell -0.0 from 0.0. */
    public static final class UnsignedZero extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        public Double eval(Double number) {
            return number == null ? null : number + 0.0;
        }
    }

    public static final class Ticks extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        public Long eval(@DataTypeHint(value = "TIMESTAMP(3)", bridgedTo = TimestampData.class) TimestampData time) {
            return time.getMillisecond();
        }
    }

    public static final class KitFunction extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        private final JavaFunction function;
        private final Type type;

        KitFunction(JavaFunction function, Type type) {
            this.function = function;
            this.type = type;
        }

        public Object eval(Object... arguments) {
            return function.apply(arguments);
        }

        @Override
        public TypeInference getTypeInference(DataTypeFactory types) {
            return TypeInference.newBuilder().outputTypeStrategy(TypeStrategies.explicit(of(type))).build();
        }
    }
}
