<?xml version="1.0" encoding="UTF-8"?>
<!-- The libraries of the clinic's programs. build.sh has Maven copy them, and nothing is built here. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- Pins the version of every library below. -->
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-dependencies</artifactId>
    <version>3.5.16</version>
    <relativePath/>
  </parent>
  <groupId>sampler</groupId>
  <artifactId>clinic-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <!-- Brings Tomcat, Jackson and Logback. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-web</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
    </dependency>
  </dependencies>
</project>
