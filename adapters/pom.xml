<?xml version="1.0" encoding="UTF-8"?>
<!-- The JVM kit and the adapters on it. `adapters/build NAME` runs this. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cepbench</groupId>
  <artifactId>adapters</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <modules>
    <module>jvm-kit</module>
    <module>esper</module>
    <module>siddhi</module>
    <module>drools</module>
    <module>flink-common</module>
    <module>flink</module>
    <module>flink-sql</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- With a fixed time in the jars, the same sources give an engine with the same hash. -->
    <project.build.outputTimestamp>2000-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- The program embeds each adapter's folder, so nothing is written there. -->
    <output>${project.basedir}/../target/maven</output>
  </properties>

  <build>
    <directory>${output}/${project.artifactId}</directory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <!-- No fetched code runs before its hash has been checked. -->
          <proc>none</proc>
          <compilerArgs><arg>-Xlint:all,-options</arg></compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <excludeGroupIds>cepbench</excludeGroupIds>
          <includeScope>runtime</includeScope>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
