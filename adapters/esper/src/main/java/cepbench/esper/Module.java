package cepbench.esper;

import cepbench.kit.Declined;
import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompileException;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Compiled EPL, with the loader of its classes. Later passes use both again, since the code that the
 * warm-up had the JVM optimise would otherwise be thrown away with each pass.
 */
final class Module extends ClassLoader {
    private static final Map<Key, Module> COMPILED = new HashMap<>();

    private final EPCompiled compiled;

    /** {@code setting} is all else that the code depends on: the streams, and the unit of the clock. */
    record Key(Object setting, int queryId, String text, List<Module> dependencies) { }

    private Module(EPCompiled compiled) {
        super(Module.class.getClassLoader());
        this.compiled = compiled;
    }

    /** Throws {@link Declined} with Esper's message if that refuses the text. */
    static Module of(Key key, Configuration configuration) {
        return COMPILED.computeIfAbsent(key, missing -> compile(missing, configuration));
    }

    EPCompiled compiled() {
        return compiled;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] code = compiled.getClasses().get(name);
        if (code == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, code, 0, code.length);
    }

    private static Module compile(Key key, Configuration configuration) {
        CompilerArguments arguments = new CompilerArguments(configuration);
        key.dependencies().forEach(dependency -> arguments.getPath().add(dependency.compiled));
        arguments.getOptions().setModuleName(context -> "query" + key.queryId());
        try {
            return new Module(EPCompilerProvider.getCompiler().compile(key.text(), arguments));
        } catch (EPCompileException refusal) {
            throw new Declined("Esper refuses the EPL: " + refusal.getMessage().replaceAll("\\s+", " "));
        }
    }
}
