package cepbench.drools;

import cepbench.kit.Declined;
import cepbench.kit.JavaCalls;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.kie.api.KieBase;
import org.kie.api.KieServices;
import org.kie.api.builder.Message;
import org.kie.api.conf.EventProcessingOption;
import org.kie.api.io.ResourceType;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionConfiguration;
import org.kie.api.runtime.conf.ClockTypeOption;
import org.kie.api.runtime.conf.ThreadSafeOption;
import org.kie.internal.utils.KieHelper;

/**
 * Compiled rules. Later passes use them again, since the code that the warm-up had the JVM optimise would
 * otherwise be thrown away with each pass.
 *
 * @param constructors for each raw stream, what makes a fact of an event's row
 */
record RuleBase(KieBase base, List<MethodHandle> constructors) {
    private static final String PACKAGE = "workload";
    private static final int MOST_KEPT = 16;
    private static final Map<String, RuleBase> COMPILED = new LinkedHashMap<>();

    /** Throws {@link Declined} with Drools' message if that refuses the text. */
    static RuleBase of(String text, List<FactType> raw) {
        if (!COMPILED.containsKey(text) && COMPILED.size() == MOST_KEPT) {
            COMPILED.remove(COMPILED.keySet().iterator().next());
        }
        return COMPILED.computeIfAbsent(text, missing -> compile(text, raw));
    }

    KieSession newSession() {
        KieSessionConfiguration settings = KieServices.get().newKieSessionConfiguration();
        settings.setOption(ClockTypeOption.PSEUDO);
        // One thread sends every event, so nothing needs a lock.
        settings.setOption(ThreadSafeOption.NO);
        return base.newKieSession(settings, null);
    }

    Object newFact(int stream, Object[] row) {
        try {
            return (Object) constructors.get(stream).invokeExact(row);
        } catch (Throwable failure) {
            throw new IllegalStateException("a constructor failed", failure);
        }
    }

    private static RuleBase compile(String text, List<FactType> raw) {
        StringBuilder rules = new StringBuilder("package " + PACKAGE + ";\n");
        JavaCalls.CLASSES.forEach(each -> rules.append("import ").append(each.getName()).append(";\n"));
        KieHelper helper = new KieHelper().addContent(rules + text, ResourceType.DRL);
        KieBase base;
        try {
            base = helper.build(EventProcessingOption.STREAM);
        } catch (RuntimeException refusal) {
            String reason = helper.verify().getMessages(Message.Level.ERROR).stream().map(Message::getText).findFirst()
                    .orElse(refusal.toString());
            throw new Declined("Drools refuses the text: " + reason.replaceAll("\\s+", " "));
        }
        return new RuleBase(base,
                raw.stream().map(type -> constructor(base.getFactType(PACKAGE, type.name()).getFactClass())).toList());
    }

    private static MethodHandle constructor(Class<?> declared) {
        Constructor<?> ofAllFields = Arrays.stream(declared.getConstructors())
                .max(Comparator.comparingInt(Constructor::getParameterCount)).orElseThrow();
        int count = ofAllFields.getParameterCount();
        try {
            return MethodHandles.publicLookup().unreflectConstructor(ofAllFields)
                    .asType(MethodType.genericMethodType(count)).asSpreader(Object[].class, count);
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException("a declared type is public", hidden);
        }
    }
}
