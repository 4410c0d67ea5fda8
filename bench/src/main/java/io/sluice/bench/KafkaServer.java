package io.sluice.bench;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.Uuid;

/** Starts one Kafka node that syncs every write before it replies. */
final class KafkaServer {
  static final List<String> JVM_FLAGS = List.of("-Xms1g", "-Xmx1g", "-XX:+UseParallelGC");

  static final List<String> TUNING =
      List.of(
          "log.flush.interval.messages=1",
          "group.share.partition.max.record.locks=10000",
          "group.share.max.partition.max.record.locks=10000",
          "socket.send.buffer.bytes=-1",
          "socket.receive.buffer.bytes=-1");

  private static final List<String> SINGLE_NODE =
      List.of(
          "process.roles=broker,controller",
          "node.id=1",
          "controller.listener.names=CONTROLLER",
          "offsets.topic.replication.factor=1",
          "offsets.topic.num.partitions=1",
          "share.coordinator.state.topic.replication.factor=1",
          "share.coordinator.state.topic.min.isr=1",
          "share.coordinator.state.topic.num.partitions=1");

  /** These shorten the waits between rounds, and keep a deletion out of a later round. */
  private static final List<String> QUICK_TURNAROUND =
      List.of(
          "auto.create.topics.enable=false",
          "group.share.min.heartbeat.interval.ms=500",
          "group.share.heartbeat.interval.ms=500",
          "log.initial.task.delay.ms=0",
          "log.segment.delete.delay.ms=100");

  private KafkaServer() {}

  static ChildProcess start(Workspace workspace, Path directory, int port)
      throws IOException, InterruptedException {
    String config = writeConfig(directory, port).toString();
    String classPath =
        workspace.projectRoot().resolve("bench/target/kafka-lib/*")
            + File.pathSeparator
            + Jvm.ownClassPath();
    String clusterId = Uuid.randomUuid().toString();
    List<String> format =
        Jvm.command(
            List.of(),
            classPath,
            "kafka.tools.StorageTool",
            "format",
            "-t",
            clusterId,
            "-c",
            config);
    workspace.start("kafka-format", format).awaitSuccess();
    return workspace.start(
        "kafka-server", Jvm.command(JVM_FLAGS, classPath, "kafka.Kafka", config));
  }

  private static Path writeConfig(Path directory, int port) throws IOException {
    String controller = Loopback.HOST + ":" + Loopback.freePort();
    Properties config = new Properties();
    for (List<String> lines : List.of(SINGLE_NODE, QUICK_TURNAROUND, TUNING)) {
      config.load(new StringReader(String.join("\n", lines)));
    }
    config.setProperty(
        "listeners",
        "PLAINTEXT://%s:%d,CONTROLLER://%s".formatted(Loopback.HOST, port, controller));
    config.setProperty("controller.quorum.voters", "1@" + controller);
    config.setProperty("log.dirs", directory.resolve("logs").toString());
    Path file = directory.resolve("server.properties");
    try (OutputStream out = Files.newOutputStream(file)) {
      config.store(out, null);
    }
    return file;
  }
}
