package cepbench.flink;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** Flink's mini-cluster in this process, with one slot, listening on loopback only. */
final class LocalCluster {
    private static final String LOOPBACK = "127.0.0.1";

    private MiniCluster cluster;

    /** Starts the cluster at the first call, so that describing and declining stay cheap. */
    CompletableFuture<JobResult> submit(JobGraph job) throws Exception {
        if (cluster == null) {
            cluster = new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(configuration())
                    .setCommonBindAddress(LOOPBACK).setNumTaskManagers(1).setNumSlotsPerTaskManager(1).build());
            cluster.start();
        }
        cluster.submitJob(job).get();
        return cluster.requestJobResult(job.getJobID());
    }

    private static Configuration configuration() {
        Configuration configuration = Configuration.fromMap(Map.of(
                "web.submit.enable", "false",
                "rest.bind-port", "0",
                // A long collection must not look like a lost task manager.
                "heartbeat.timeout", "1 h"));
        for (String key : new String[] {"rest.address", "rest.bind-address", "jobmanager.rpc.address",
            "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host"}) {
            configuration.setString(key, LOOPBACK);
        }
        return configuration;
    }
}
