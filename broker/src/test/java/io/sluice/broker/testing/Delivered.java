package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.MessageSink;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.topic.TopicGroup;
import java.util.ArrayList;
import java.util.List;

/** A message as a fetch gives it. */
public record Delivered(int partition, EntryId id, String value, long attempt) {
  public static final long ACK_DEADLINE_MS = 30_000;

  /** Call this inside an operation. */
  public static List<Delivered> fetch(Engine engine, Group group, Name consumer, int max) {
    TopicGroup whole =
        engine
            .topics(group.stream().database())
            .group(group.stream().key(), group.name())
            .complete();
    return fetch(whole, Ask.ofFetch(consumer, (int) ACK_DEADLINE_MS), max, engine.nowMs());
  }

  public static List<Delivered> fetch(TopicGroup group, Ask ask, int max, long nowMs) {
    List<Delivered> delivered = new ArrayList<>();
    MessageSink sink =
        new MessageSink() {
          private int partition;

          @Override
          public void enterPartition(int entered) {
            partition = entered;
          }

          @Override
          public int room() {
            return max - delivered.size();
          }

          @Override
          public long maxBytes() {
            return Integer.MAX_VALUE;
          }

          @Override
          public boolean visit(Entry entry, long attempt) {
            entry.nextField();
            String value =
                new String(entry.bytes(), entry.valueOffset(), entry.valueLength(), UTF_8);
            return delivered.add(new Delivered(partition, entry.id(), value, attempt));
          }
        };
    group.fetch(ask, nowMs, sink);
    return delivered;
  }
}
