<?xml version="1.0" encoding="UTF-8"?>
<!-- What `flink` and `flink-sql` share: the cluster, and a job's source and sinks. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cepbench</groupId>
    <artifactId>adapters</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>flink-common</artifactId>

  <dependencies>
    <dependency>
      <groupId>cepbench</groupId>
      <artifactId>jvm-kit</artifactId>
      <version>0.2.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>2.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
