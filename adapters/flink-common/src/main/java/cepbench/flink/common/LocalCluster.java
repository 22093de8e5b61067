package cepbench.flink.common;

import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * Flink's mini-cluster in this process. It outlives a pass, and so stays warm.
 *
 * <p>With one task manager, RPC and data stay in memory. The REST and blob servers cannot be turned off, and
 * by default would listen on every interface.
 */
final class LocalCluster {
    private static final String LOOPBACK = "127.0.0.1";
    private static final List<String> ADDRESS_KEYS = List.of("rest.address", "rest.bind-address",
            "jobmanager.rpc.address", "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host");
    private static final int LEAST_VERTICES = 32;
    private static final int BUFFER_KIB = 32;

    private static MiniCluster cluster;
    private static int slots;
    private static int roomForVertices;

    private LocalCluster() { }

    /** Starts the cluster at the first call, so that describing and declining stay cheap. */
    static MiniCluster fitting(int threads, int vertices) throws Exception {
        if (threads != slots || vertices > roomForVertices) {
            if (cluster != null) {
                cluster.close();
            }
            slots = threads;
            roomForVertices = Math.max(vertices, LEAST_VERTICES);
            cluster = new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(configuration())
                    .setCommonBindAddress(LOOPBACK).setNumTaskManagers(1).setNumSlotsPerTaskManager(slots).build());
            cluster.start();
        }
        return cluster;
    }

    private static Configuration configuration() {
        // The host deletes this folder, and the JVM does not look at the variable.
        String temporary = System.getenv().getOrDefault("TMPDIR", System.getProperty("java.io.tmpdir"));
        long tasks = (long) slots * roomForVertices;
        // A task wants a few buffers for each of its channels, and some to share among them.
        String networkSize = tasks * (4 * slots + 24) * BUFFER_KIB + "k";
        Configuration configuration = Configuration.fromMap(Map.of(
                "io.tmp.dirs", temporary,
                "web.tmpdir", temporary,
                "web.submit.enable", "false",
                "web.cancel.enable", "false",
                "rest.bind-port", "0",
                "taskmanager.memory.network.min", networkSize,
                "taskmanager.memory.network.max", networkSize,
                // SQL's windows share this out, and allocate it only as they need it.
                "taskmanager.memory.managed.size", 4 * tasks + "m",
                // A long collection must not look like a lost task manager, nor a large job like a lost call.
                "heartbeat.timeout", "1 h",
                "pekko.ask.timeout", "10 min"));
        ADDRESS_KEYS.forEach(key -> configuration.setString(key, LOOPBACK));
        return configuration;
    }
}
