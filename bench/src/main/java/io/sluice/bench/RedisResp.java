package io.sluice.bench;

import io.sluice.bench.RedisServer.Persistence;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Redis under a workload.
 *
 * @param nodeEntries how many entries Redis packs into each node of a stream
 */
record RedisResp(RespWorkload workload, Persistence persistence, int nodeEntries)
    implements Contender {
  @Override
  public String name() {
    return persistence.contenderName;
  }

  @Override
  public String settings() {
    return RedisServer.settings(flags());
  }

  @Override
  public ChildProcess startServer(Workspace workspace, Path dataDirectory, int port)
      throws IOException {
    return RedisServer.start(workspace, dataDirectory, port, flags());
  }

  @Override
  public Round prepare(int port, String topic, int messages, int valueBytes) throws IOException {
    return RespRound.prepare(port, workload.plan(topic, messages, new PayloadPool(valueBytes)));
  }

  @Override
  public void tidyServer(int port) throws InterruptedException {
    if (persistence == Persistence.ALWAYS) {
      RedisServer.compact(port);
    }
  }

  private List<String> flags() {
    List<String> flags = new ArrayList<>(persistence.flags());
    flags.addAll(List.of("--latency-tracking", "no", "--stream-node-max-bytes", "0"));
    flags.addAll(List.of("--stream-node-max-entries", Integer.toString(nodeEntries)));
    return flags;
  }
}
