<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>web</groupId>
  <artifactId>web</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>boot2</module>
    <module>boot3</module>
  </modules>
</project>
