package cepbench.kit;

/**
 * An event of a raw stream.
 *
 * @param row the stream's fields, followed by the time and the id as two more {@link Long}s, so
 *     that an engine which takes arrays needs no copy
 */
public record Event(int stream, long timeNs, long id, Object[] row) { }
