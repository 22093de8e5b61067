package cepbench.kit;

import java.lang.management.ManagementFactory;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** A thread that does tasks in turn. Its queue is short, so a slow stage slows those before it. */
final class Stage {
    /** Deep expressions are walked recursively, by the kit and by engines. */
    private static final long STACK_BYTES = 64 << 20;

    @FunctionalInterface
    interface Task {
        void run() throws Exception;
    }

    private final BlockingQueue<Task> tasks;
    private final Thread thread;

    Stage(String name, int mostWaiting) {
        tasks = new ArrayBlockingQueue<>(mostWaiting);
        thread = new Thread(null, this::work, name, STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
    }

    /** Exits with the root cause as the log's last line, which the host shows as the reason. */
    static void crash(Throwable failure) {
        failure.printStackTrace();
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        System.err.println(cause.toString().replace('\n', ' '));
        Runtime.getRuntime().halt(1);
    }

    static long cpuNs(Thread thread) {
        return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
    }

    long cpuNs() {
        return cpuNs(thread);
    }

    void submit(Task task) {
        try {
            tasks.put(task);
        } catch (InterruptedException interruption) {
            throw new IllegalStateException("nothing interrupts the kit's threads", interruption);
        }
    }

    private void work() {
        try {
            while (true) {
                tasks.take().run();
            }
        } catch (Throwable failure) {
            crash(failure);
        }
    }
}
