package io.sluice.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The cycle through Sluice's public SDKs. */
record SluiceCycle(String name) implements CycleContender {

  @Override
  public String settings() {
    return "bin/sluice serve, Producer.send and Consumer.subscribe, all with their defaults";
  }

  @Override
  public ChildProcess startServer(Workspace workspace, Path dataDirectory, int port)
      throws IOException {
    return SluiceServer.start(workspace, dataDirectory, port, SluiceServer.ANY_PORT);
  }

  @Override
  public Map<String, Double> counters(ChildProcess server)
      throws IOException, InterruptedException {
    SluiceMetrics metrics = SluiceMetrics.read(server);
    return Map.of(
        "checkpoints", metrics.get(SluiceMetrics.CHECKPOINTS),
        "segmentBytesWritten", metrics.get(SluiceMetrics.SEGMENT_WRITTEN_BYTES));
  }

  @Override
  public Clients open(int port, String topic, Arrivals arrivals) {
    return new PlainClients(SdkTarget.open(port), topic, arrivals);
  }

  static final class PlainClients extends SdkClients {
    PlainClients(SdkTarget target, String topic, Arrivals arrivals) {
      super(target, topic, arrivals);
      add(
          consumer ->
              consumer.subscribe(topic, GROUP, message -> arrivals.record(message.value())));
    }

    @Override
    public void send(byte[] value) {
      count(producer.send(topic, value));
    }
  }
}
