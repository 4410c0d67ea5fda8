package io.sluice.bench;

import java.util.List;
import java.util.function.Function;

/** One piece of work and the systems that compete at it. */
record Benchmark(String name, String work, List<Contender> contenders) {
  private static final List<Benchmark> ALL =
      List.of(
          new Benchmark(
              "cycle",
              "One producer and one group consumer publish, deliver and ack every message."
                  + " The clock stops when the server confirms the last ack.",
              List.of(new SluiceCycle(), new KafkaShareCycle(), new RedisAlwaysCycle())));

  static Benchmark named(String name) {
    return find("benchmark", name, ALL, Benchmark::name);
  }

  Contender contender(String contenderName) {
    return find("contender", contenderName, contenders, Contender::name);
  }

  /** Keeps the named contenders, or all of them if there are no names. */
  Benchmark only(List<String> names) {
    return names.isEmpty()
        ? this
        : new Benchmark(name, work, names.stream().distinct().map(this::contender).toList());
  }

  private static <T> T find(String kind, String name, List<T> choices, Function<T, String> nameOf) {
    List<String> names = choices.stream().map(nameOf).toList();
    if (!names.contains(name)) {
      throw new BenchFailure(
          "There is no %s '%s'. Choose from: %s.".formatted(kind, name, String.join(", ", names)));
    }
    return choices.get(names.indexOf(name));
  }
}
