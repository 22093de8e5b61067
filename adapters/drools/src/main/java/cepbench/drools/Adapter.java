package cepbench.drools;

import cepbench.kit.Declined;
import cepbench.kit.Description;
import cepbench.kit.Engine;
import cepbench.kit.Groups;
import cepbench.kit.Program;
import cepbench.kit.Results;
import cepbench.kit.StreamSchema;
import java.util.List;
import java.util.Map;

/** Drools as an engine. */
public final class Adapter {
    private static final int WARM_UP_MS = 2_000;
    private static final String OWN = "own";

    private Adapter() { }

    public static void main(String[] arguments) {
        String version = "10.2.0 on Java " + Runtime.version().feature();
        Map<String, String> options = Map.of(OWN, "`trusted` runs a workload's own rules, which can hold any Java");
        Program.serve(new Description("drools", version, "Drools' rules in stream mode, on one thread", options,
                WARM_UP_MS), Adapter::open);
    }

    private static Engine open(List<StreamSchema> streams, Map<String, String> options, Results results) {
        boolean isTrusted = options.containsKey(OWN);
        Declined.when(isTrusted && !options.get(OWN).equals("trusted"), "the option `own` can only be `trusted`");
        return new Groups(() -> new GeneratedRules(streams, results), () -> {
            Declined.when(!isTrusted,
                    "own rules can run any Java with your rights; read them, and then give `-e drools:own=trusted`");
            return new OwnRules(streams, results);
        });
    }
}
