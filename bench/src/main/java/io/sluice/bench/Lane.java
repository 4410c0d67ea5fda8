package io.sluice.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** A contender's running server and client. */
record Lane(Contender contender, ChildProcess server, ClientProcess client) {
  static Lane start(Row row, Contender contender, Options options, Workspace workspace)
      throws Exception {
    int port = Loopback.freePort();
    ChildProcess server =
        contender.startServer(workspace, workspace.newDirectory(contender.name()), port);
    server.awaitListening(port);
    return new Lane(
        contender,
        server,
        ClientProcess.start(workspace, options, row, contender.name(), server, port));
  }

  Sample runRound(int messages) throws IOException, InterruptedException {
    client.prepare(messages);
    Map<String, Double> countersBefore = contender.counters(server);
    Duration serverCpuBefore = server.cpuTime();
    Duration clientCpuBefore = client.cpuTime();
    Duration elapsed = client.run();
    Duration serverCpu = server.cpuTime().minus(serverCpuBefore);
    Duration clientCpu = client.cpuTime().minus(clientCpuBefore);
    Map<String, Double> counted = new TreeMap<>(contender.counters(server));
    countersBefore.forEach((name, before) -> counted.merge(name, -before, Double::sum));
    client.finish();
    return new Sample(messages, elapsed, serverCpu, clientCpu, counted);
  }

  Duration cpuTime() {
    return server.cpuTime().plus(client.cpuTime());
  }
}
