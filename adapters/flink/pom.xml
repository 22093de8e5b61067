<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cepbench</groupId>
    <artifactId>adapters</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>flink</artifactId>

  <dependencies>
    <dependency>
      <groupId>cepbench</groupId>
      <artifactId>flink-common</artifactId>
      <version>0.2.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-cep</artifactId>
      <version>2.3.0</version>
    </dependency>
  </dependencies>
</project>
