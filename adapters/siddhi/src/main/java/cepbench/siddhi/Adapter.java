package cepbench.siddhi;

import cepbench.kit.Description;
import cepbench.kit.Groups;
import cepbench.kit.Program;
import java.util.Map;

/** Siddhi as an engine. */
public final class Adapter {
    private static final int WARM_UP_MS = 2_000;

    private Adapter() { }

    public static void main(String[] arguments) {
        String version = "5.1.30 on Java " + Runtime.version().feature();
        Program.serve(new Description("siddhi", version, "Siddhi's streaming SQL, on one thread", Map.of(), WARM_UP_MS),
                (streams, options, results) -> new Groups(
                        () -> new GeneratedApp(streams, results), () -> new OwnApp(streams, results)));
    }
}
