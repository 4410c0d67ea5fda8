<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Standard output is for messages. -->
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %replace(%msg){'\p{Cntrl}', '?'}%n</pattern>
    </encoder>
  </appender>
  <logger name="io.sluice" level="INFO"/>
  <root level="${sluice.log.libraries:-WARN}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
