package io.sluice.bench;

import io.sluice.bench.RespWorkload.Plan;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Carries out a workload's plan against one server. */
final class RespRound implements Round {
  private static final Duration STALL_LIMIT = Duration.ofSeconds(30);

  private final RespClient client;
  private final Plan plan;

  private RespRound(RespClient client, Plan plan) {
    this.client = client;
    this.plan = plan;
  }

  static RespRound prepare(int port, Plan plan) throws IOException {
    int connections = plan.timed().size();
    RespRound round = new RespRound(new RespClient(port, connections, STALL_LIMIT), plan);
    // An answer proves that the server has accepted the connection before the clock starts.
    List<Exchange> ping = List.of(Exchanges.ping());
    round.client.run(
        Stream.<Conversation>generate(() -> new Script(ping)).limit(connections).toList());
    round.play(plan.setUp());
    return round;
  }

  @Override
  public void run() throws IOException {
    client.run(plan.timed());
  }

  @Override
  public void finish() throws IOException {
    try (client) {
      play(plan.audit());
      play(plan.keys().stream().map(Exchanges::delete).toList());
    }
  }

  private void play(List<Exchange> exchanges) throws IOException {
    client.run(List.of(new Script(exchanges)));
  }
}
