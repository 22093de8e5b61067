package cepbench.kit;

import java.util.Map;

/**
 * What an engine says of itself.
 *
 * @param options a line of help for each option's key
 * @param warmUpMs how long the host is to run passes before the one that it times
 */
public record Description(String name, String version, String summary, Map<String, String> options, int warmUpMs) { }
