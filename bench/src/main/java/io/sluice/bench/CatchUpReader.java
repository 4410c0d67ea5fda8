package io.sluice.bench;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Drains a topic again and again, in a JVM of its own so that its collections do not delay the
 * consumer whose latency is being measured.
 */
final class CatchUpReader {
  private static final Pattern WARM = Pattern.compile("(warm)\n");
  private static final int WARM_UP_MESSAGES = 2_000_000;

  private CatchUpReader() {}

  /** Returns once it is reading at full speed. */
  static ChildProcess start(Workspace workspace, NumberedTopic topic)
      throws IOException, InterruptedException {
    ChildProcess reader =
        workspace.start(
            "catch-up-reader",
            Jvm.command(
                List.of("-XX:+UseParallelGC"),
                Jvm.ownClassPath(),
                CatchUpReader.class.getName(),
                topic.url(),
                topic.name(),
                Integer.toString(topic.messages()),
                Integer.toString(topic.payloads().valueBytes())));
    reader.awaitLogged(WARM);
    return reader;
  }

  /** Takes the URL, the topic, its number of messages and their size. */
  public static void main(String[] arguments) throws InterruptedException {
    NumberedTopic topic =
        new NumberedTopic(
            arguments[0],
            arguments[1],
            Integer.parseInt(arguments[2]),
            new PayloadPool(Integer.parseInt(arguments[3])));
    int warmAt = Math.min(WARM_UP_MESSAGES, topic.messages() / 2);
    while (true) {
      try (Drain drain =
          new Drain(
              topic,
              sequence -> {
                if (sequence == warmAt) {
                  System.out.println("warm");
                }
              })) {
        drain.await();
      }
    }
  }
}
