<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>cepbench</groupId>
    <artifactId>adapters</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>drools</artifactId>

  <dependencies>
    <dependency>
      <groupId>cepbench</groupId>
      <artifactId>jvm-kit</artifactId>
      <version>0.2.0</version>
    </dependency>
    <dependency>
      <groupId>org.drools</groupId>
      <artifactId>drools-engine-classic</artifactId>
      <version>10.2.0</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.17</version>
    </dependency>
  </dependencies>
</project>
