package io.sluice.bench;

import java.io.IOException;
import java.nio.file.Path;

/** Sluice's RESP port under a workload. */
record SluiceResp(RespWorkload workload) implements Contender {
  @Override
  public String name() {
    return SluiceServer.NAME;
  }

  @Override
  public String settings() {
    return "bin/sluice serve with its defaults";
  }

  @Override
  public ChildProcess startServer(Workspace workspace, Path dataDirectory, int port)
      throws IOException {
    return SluiceServer.start(workspace, dataDirectory, SluiceServer.ANY_PORT, port);
  }

  @Override
  public Round prepare(int port, String topic, int messages, int valueBytes) throws IOException {
    return RespRound.prepare(port, workload.plan(topic, messages, new PayloadPool(valueBytes)));
  }
}
