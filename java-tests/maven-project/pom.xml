<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project, which depends on the packaged jar. `./build.sh test package` builds it outside the checkout. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>shop</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>8</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>sampler</groupId>
      <artifactId>sampler</artifactId>
      <version>${sampler.version}</version>
    </dependency>
  </dependencies>
</project>
