package cepbench.flink.common;

import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** Where a job departs from Flink's defaults. */
final class Settings {
    private Settings() { }

    static Configuration ofJob(int threads, Path stateFolder) {
        Configuration settings = Configuration.fromMap(Map.of(
                "parallelism.default", Integer.toString(threads),
                "pipeline.object-reuse", "true",
                "pipeline.closure-cleaner-level", "NONE",
                "pipeline.auto-watermark-interval", "0",
                "execution.buffer-timeout.interval", "5 ms",
                "state.backend.type", "hashmap",
                "restart-strategy.type", "none"));
        if (threads == 1) {
            // One key group then holds all keys.
            settings.setString("pipeline.max-parallelism", "1");
        }
        if (stateFolder != null) {
            // The host says when to take a checkpoint, so Flink's own timer must never fire.
            settings.setString("execution.checkpointing.interval", "36500 d");
            settings.setString("execution.checkpointing.storage", "filesystem");
            settings.setString("execution.checkpointing.dir", "file://" + stateFolder.toAbsolutePath());
            settings.setString("restart-strategy.type", "fixed-delay");
            settings.setString("restart-strategy.fixed-delay.attempts", "1000000");
            settings.setString("restart-strategy.fixed-delay.delay", "0 s");
        }
        return settings;
    }
}
