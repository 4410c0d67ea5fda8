package io.sluice.broker.cli;

import io.sluice.broker.cli.MessageLines.WithNoValue;
import io.sluice.client.MessageId;
import io.sluice.consumer.Browser;
import io.sluice.consumer.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice tail}. */
@Command(
    name = "tail",
    description =
        "Prints a topic's newest messages, from all partitions. It uses no group, and changes nothing.")
final class TailCommand implements Callable<Integer> {
  private static final int USUAL_COUNT = 10;
  private static final long POLL_MS = 100;

  @Mixin final ServerOption server = new ServerOption();
  @Mixin final OutputOption output = new OutputOption();

  @Parameters(paramLabel = "TOPIC", description = "The topic.")
  String topic = "";

  @Option(
      names = {"-n", "--last"},
      paramLabel = "N",
      description = "How many messages. Default: 10.")
  @Nullable String last;

  @Option(names = "--all", description = "Prints every message.")
  boolean all;

  @Option(
      names = {"-f", "--follow"},
      description = "Then prints new messages until it is stopped.")
  boolean follow;

  @Option(
      names = "--show",
      split = ",",
      paramLabel = "FIELD",
      description = "Prints id, key or headers before each value, with tabs between.")
  List<String> show = new ArrayList<>();

  /** For each partition, the newest message that is not to be printed, or has been. */
  private final Map<Integer, MessageId> passed = new HashMap<>();

  @Override
  public Integer call() throws InterruptedException {
    Main.refuseBoth(last != null, "--last", all, "--all");
    long count = last == null ? USUAL_COUNT : Units.count("--last", last, 0, Integer.MAX_VALUE);
    Listing<Message> lines =
        MessageLines.orJson(output, MessageLayouts.STORED, show, WithNoValue.PRINT_FIELDS);
    try (Browser browser = server.client(Browser::builder).connect();
        ProgressLine progress = ProgressLine.besideOutput()) {
      ServerOption.requireBroker(browser.ping());
      List<MessageId> newest = browser.newestIds(topic).join();
      if (!all) {
        passAllBut(count, browser, newest);
      }
      long printed = 0;
      while (true) {
        MergedRead read = new MergedRead(browser, topic, unread(newest), false);
        long before = printed;
        for (Message message; (message = read.next()) != null; ) {
          lines.add(message);
          progress.count("Messages", ++printed);
        }
        lines.flush();
        if (!follow) {
          return Exit.OK.code;
        }
        newest.forEach(id -> passed.merge(id.partition(), id, TailCommand::later));
        if (printed == before) {
          Thread.sleep(POLL_MS);
        }
        newest = browser.newestIds(topic).join();
      }
    }
  }

  /** Walks back over the messages and keeps none, so that any number of them fits in memory. */
  private void passAllBut(long count, Browser browser, List<MessageId> newest) {
    newest.forEach(id -> passed.put(id.partition(), id));
    // N messages come from N partitions at most: those that were written last.
    List<MergedRead.Range> ranges =
        newest.stream()
            .sorted(MergedRead.BY_TIME.reversed())
            .limit(count)
            .map(id -> new MergedRead.Range(id, startOf(id.partition())))
            .toList();
    ranges.forEach(range -> passed.remove(range.from().partition()));
    MergedRead back = new MergedRead(browser, topic, ranges, true);
    long left = count;
    while (left > 0 && back.next() != null) {
      left--;
    }
    back.remaining().forEach(id -> passed.put(id.partition(), id));
  }

  private List<MergedRead.Range> unread(List<MessageId> newest) {
    return newest.stream()
        .filter(id -> id.compareTo(passedIn(id.partition())) > 0)
        .map(id -> new MergedRead.Range(after(passedIn(id.partition())), id))
        .toList();
  }

  private MessageId passedIn(int partition) {
    return passed.getOrDefault(partition, startOf(partition));
  }

  private static MessageId startOf(int partition) {
    return new MessageId(partition, 0, 0);
  }

  private static MessageId after(MessageId id) {
    long seq = id.seq() + 1;
    return new MessageId(id.partition(), seq == 0 ? id.ms() + 1 : id.ms(), seq);
  }

  /** A Redis client may delete the newest message, which leaves an older one as the newest. */
  private static MessageId later(MessageId a, MessageId b) {
    return a.compareTo(b) > 0 ? a : b;
  }
}
