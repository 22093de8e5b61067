package cepbench.kit;

import java.util.Map;

/**
 * What an engine says of itself.
 *
 * @param options a line of help for each option's key
 * @param warmUpMs how long the host is to run passes before the one that it times
 * @param spreadsWork whether it can use the threads of {@link Engine#useResources}
 * @param keepsCheckpoints whether it has {@link Engine#checkpoint} and {@link Engine#failAndRecover}
 */
public record Description(String name, String version, String summary, Map<String, String> options, int warmUpMs,
        boolean spreadsWork, boolean keepsCheckpoints) {

    /** Of an engine with one thread and no checkpoints. */
    public Description(String name, String version, String summary, Map<String, String> options, int warmUpMs) {
        this(name, version, summary, options, warmUpMs, false, false);
    }
}
