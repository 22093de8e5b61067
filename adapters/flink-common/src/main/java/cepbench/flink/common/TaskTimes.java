package cepbench.flink.common;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The processor time of Flink's task threads. That of an ended thread cannot be read, so tasks sample as they end. */
final class TaskTimes {
    private static final long LEAST_PAUSE_NS = 1_000_000;

    private final AtomicLong lastSampleNs = new AtomicLong(System.nanoTime());
    private final Map<Long, Long> latestNs = new HashMap<>();
    private long totalNs;

    /** Follows the threads in the source's group, which are the tasks', from now on. */
    synchronized void follow(Thread source) {
        ThreadGroup group = source.getThreadGroup();
        Thread[] threads = new Thread[2 * group.activeCount()];
        latestNs.clear();
        for (int place = group.enumerate(threads) - 1; place >= 0; place--) {
            latestNs.put(threads[place].getId(), cpuNs(threads[place].getId()));
        }
    }

    /** Many sinks may end at once, and this is on the clock. */
    void sample() {
        long nowNs = System.nanoTime();
        if (nowNs - lastSampleNs.get() > LEAST_PAUSE_NS) {
            totalNs();
            lastSampleNs.set(System.nanoTime());
        }
    }

    synchronized long totalNs() {
        for (Map.Entry<Long, Long> thread : latestNs.entrySet()) {
            long nowNs = cpuNs(thread.getKey());
            if (nowNs > thread.getValue()) {
                totalNs += nowNs - thread.setValue(nowNs);
            }
        }
        return totalNs;
    }

    private static long cpuNs(long threadId) {
        return ManagementFactory.getThreadMXBean().getThreadCpuTime(threadId);
    }
}
