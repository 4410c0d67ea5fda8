package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * A contender's client JVM. It stays up across rounds, so that it keeps its compiled code, and
 * answers each line from {@link ClientProcess} with one line.
 */
final class ClientMain {
  /** Marks replies, because agents and JVM logs write to standard output too. */
  static final String REPLY_PREFIX = "bench-reply ";

  static final String FAILED_PREFIX = "failed ";

  private ClientMain() {}

  /** Takes the benchmark, the row, the contender, the server's port and the payload size. */
  public static void main(String[] arguments) {
    try {
      Contender contender =
          Benchmarks.named(arguments[0]).row(arguments[1]).contender(arguments[2]);
      serve(contender, Integer.parseInt(arguments[3]), Integer.parseInt(arguments[4]));
      System.exit(0);
    } catch (Throwable e) {
      if (!(e instanceof BenchFailure)) {
        e.printStackTrace();
      }
      reply(FAILED_PREFIX + BenchFailure.describe(e).replace('\n', ' '));
      System.exit(1);
    }
  }

  /** A round is three lines: the message count, then a cue to run and a cue to finish. */
  private static void serve(Contender contender, int port, int valueBytes) throws Exception {
    BufferedReader cues = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    int topics = 0;
    for (String messages = cues.readLine(); messages != null; messages = cues.readLine()) {
      Round round =
          contender.prepare(port, "round-" + topics++, Integer.parseInt(messages), valueBytes);
      reply("prepared");
      if (cues.readLine() == null) {
        return;
      }
      long startNanos = System.nanoTime();
      round.run();
      reply(Long.toString(System.nanoTime() - startNanos));
      if (cues.readLine() == null) {
        return;
      }
      round.finish();
      contender.tidyServer(port);
      reply("finished");
    }
  }

  private static void reply(String text) {
    System.out.println(REPLY_PREFIX + text);
  }
}
