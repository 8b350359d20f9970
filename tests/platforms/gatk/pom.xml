<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>clonesmith.tests</groupId>
  <artifactId>gatk-jars</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.broadinstitute</groupId>
      <artifactId>gatk</artifactId>
      <version>4.7.0.0</version>
      <exclusions>
        <exclusion><groupId>org.apache.orc</groupId><artifactId>orc</artifactId></exclusion>
        <exclusion><groupId>com.fasterxml.jackson.module</groupId><artifactId>jackson-module-scala_2.13</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
