package io.sluice.bench;

import static io.sluice.bench.RedisServer.Persistence.ALWAYS;
import static io.sluice.bench.RedisServer.Persistence.NONE;

import io.sluice.bench.Benchmark.Timing;
import io.sluice.bench.RedisServer.Persistence;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every benchmark, with its rows and their targets. */
final class Benchmarks {
  /** Leaves room for headers within Kafka's limit of 1 MiB on a request. */
  private static final int MAX_CYCLE_VALUE_BYTES = 512 * 1024;

  /** The client holds the read rows' streams in its heap. */
  static final int MAX_RESP_VALUE_BYTES = 1024;

  /** Redis appends and scans a little faster with nodes larger than its default. */
  private static final int LARGE_NODES = 1000;

  /** Redis claims faster the smaller its nodes are, down to about this size. */
  private static final int SMALL_NODES = 4;

  private static final Timing AGAINST_ITSELF =
      new Timing(
          /* warmupSeconds= */ 20,
          /* roundSeconds= */ 8,
          /* setUpWarms= */ false,
          /* leastSeconds= */ 0,
          /* maxRoundMessages= */ 500_000_000);

  private static final List<Benchmark> ALL = List.of(cycle(), keyed(), secured(), resp());

  private static final List<Trial> TRIALS =
      List.of(
          MemoryTrial.trial(),
          RestartTrial.trial(),
          BacklogTrial.trial(),
          ScaleTrial.trial(),
          DelayTrial.trial());

  private Benchmarks() {}

  static List<String> names() {
    return Stream.concat(ALL.stream().map(Benchmark::name), TRIALS.stream().map(Trial::name))
        .toList();
  }

  static @Nullable Trial trial(String name) {
    return TRIALS.stream().filter(trial -> trial.name().equals(name)).findFirst().orElse(null);
  }

  static Benchmark named(String name) {
    return Choices.find("benchmark", name, ALL, Benchmark::name);
  }

  private static Benchmark cycle() {
    Contender kafka = new KafkaShareCycle();
    Contender redis = new RedisAlwaysCycle();
    Row row =
        new Row(
            "cycle",
            "One producer and one group consumer publish, deliver and ack every message."
                + " The clock stops when the server confirms the last ack.",
            List.of(new SluiceCycle(SluiceServer.NAME), kafka, redis),
            Map.of(kafka.name(), 2.0, redis.name(), 5.0));
    Timing timing =
        new Timing(
            /* warmupSeconds= */ 30,
            /* roundSeconds= */ 12,
            /* setUpWarms= */ false,
            /* leastSeconds= */ 60,
            /* maxRoundMessages= */ 500_000_000);
    return new Benchmark("cycle", List.of(row), timing, MAX_CYCLE_VALUE_BYTES);
  }

  private static Benchmark keyed() {
    String work =
        "The cycle with %,d keys in random order and %d consumers."
            .formatted(KeyedCycle.KEYS, KeyedCycle.CONSUMERS);
    Contender unkeyed = new SluiceCycle("unkeyed");
    List<Row> rows =
        List.of(
            new Row(
                "keyed",
                work + " It is set against the plain cycle.",
                List.of(new KeyedCycle(SluiceServer.NAME, 1, KeyedCycle.Trouble.NONE), unkeyed),
                Map.of(unkeyed.name(), 0.7)),
            stuckRow(
                "failing",
                work + " The handler of one more key always throws.",
                1,
                KeyedCycle.Trouble.FAILS),
            stuckRow(
                "hanging",
                work + " Each has two threads, and the handler of one more key never returns.",
                2,
                KeyedCycle.Trouble.HANGS));
    return new Benchmark("keyed", rows, AGAINST_ITSELF, MAX_CYCLE_VALUE_BYTES);
  }

  private static Benchmark secured() {
    List<Contender> contenders =
        List.of(
            new SecuredCycle(SluiceServer.NAME, true),
            new SecuredCycle("login", false),
            new SluiceCycle("open"));
    Row row =
        new Row(
            "secured",
            "The cycle with a login and TLS, with a login alone, and with neither.",
            contenders,
            Map.of());
    return new Benchmark("secured", List.of(row), AGAINST_ITSELF, MAX_CYCLE_VALUE_BYTES);
  }

  private static Row stuckRow(
      String name, String work, int concurrency, KeyedCycle.Trouble trouble) {
    Contender healthy = new KeyedCycle("healthy", concurrency, KeyedCycle.Trouble.NONE);
    return new Row(
        name,
        work,
        List.of(new KeyedCycle(SluiceServer.NAME, concurrency, trouble), healthy),
        Map.of(healthy.name(), 0.9));
  }

  private static Benchmark resp() {
    List<Row> rows =
        List.of(
            respRow("xadd-1", new AddWorkload(1), ALWAYS, LARGE_NODES, 1.2),
            respRow("xadd-16", new AddWorkload(16), ALWAYS, LARGE_NODES, 2),
            respRow("xadd-128", new AddWorkload(128), ALWAYS, LARGE_NODES, 4),
            respRow("cycle", new CycleWorkload(), ALWAYS, LARGE_NODES, 3),
            respRow("xrange", new RangeWorkload(), NONE, LARGE_NODES, 2),
            respRow("xreadgroup", new GroupReadWorkload(), NONE, LARGE_NODES, 2),
            respRow("xautoclaim", new ClaimWorkload(), NONE, SMALL_NODES, 2));
    Timing timing =
        new Timing(
            /* warmupSeconds= */ 15,
            /* roundSeconds= */ 1.5,
            /* setUpWarms= */ true,
            /* leastSeconds= */ 0,
            /* maxRoundMessages= */ 10_000_000);
    return new Benchmark("resp", rows, timing, MAX_RESP_VALUE_BYTES);
  }

  private static Row respRow(
      String name, RespWorkload workload, Persistence persistence, int nodeEntries, double target) {
    Contender redis = new RedisResp(workload, persistence, nodeEntries);
    return new Row(
        name,
        workload.description(),
        List.of(new SluiceResp(workload), redis),
        Map.of(redis.name(), target));
  }
}
