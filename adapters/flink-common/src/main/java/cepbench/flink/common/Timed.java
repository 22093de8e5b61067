package cepbench.flink.common;

/** A record of a job's source. Flink's timestamps are plain numbers, and the source's are nanoseconds. */
public interface Timed {
    long timeNs();
}
