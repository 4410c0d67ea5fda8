package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Acks and publishes that take effect together, or not at all. */
public final class Commit {
  /**
   * A batch for one topic.
   *
   * @param producer empty if it is stored however often it comes
   */
  public record Output(Name topic, Name producer, long sequence, MessageBatch messages) {}

  /** Where a batch is, and whether it was stored by an earlier request. */
  public record Published(Placement placement, boolean duplicate) {
    public EntryId first() {
      return placement.first();
    }
  }

  private record Input(TopicGroup group, int partition, Settlement.Receipt receipt) {}

  private final Topics topics;
  private final ProducerTable producers;
  private final List<Input> inputs = new ArrayList<>(0);
  private final List<Output> outputs = new ArrayList<>(1);

  Commit(Topics topics, ProducerTable producers) {
    this.topics = topics;
    this.producers = producers;
  }

  public Commit ack(TopicGroup group, int partition, Settlement.Receipt receipt) {
    inputs.add(new Input(group, partition, receipt));
    return this;
  }

  public Commit publish(Output output) {
    outputs.add(output);
    return this;
  }

  /** Creates the topics that are missing, and returns a result for each output. */
  public List<Published> apply(long nowMs) {
    List<Published> results = findRepeated();
    if (!results.isEmpty()) {
      return results;
    }
    inputs.forEach(Commit::requireCurrent);
    List<Publication> publications = plan(nowMs);
    for (int i = 0; i < outputs.size(); i++) {
      Output output = outputs.get(i);
      Placement placement = publications.get(i).store();
      if (output.producer.length() > 0) {
        producers.remember(
            sourceOf(output), new ProducerTable.StoredBatch(output.sequence, placement, nowMs));
      }
      results.add(new Published(placement, false));
    }
    inputs.forEach(
        input ->
            input.group.settle(
                Settlement.ACK, input.partition, input.receipt, (outcome, count) -> {}));
    return results;
  }

  private List<Published> findRepeated() {
    List<Published> repeated = new ArrayList<>(outputs.size());
    for (Output output : outputs) {
      ProducerTable.StoredBatch stored =
          output.producer.length() == 0
              ? null
              : producers.findRepeated(
                  sourceOf(output), output.sequence, output.messages.entries().count());
      if (stored != null) {
        repeated.add(new Published(stored.placement(), true));
      }
    }
    if (!repeated.isEmpty() && repeated.size() < outputs.size()) {
      throw BrokerException.invalid(
          "Some of the batches were stored before and some were not. Give each new one a producer_id and a new sequence.");
    }
    return repeated;
  }

  private ProducerTable.Source sourceOf(Output output) {
    return new ProducerTable.Source(topics.keyspace().database(), output.producer, output.topic);
  }

  private static void requireCurrent(Input input) {
    input.group.settle(
        Settlement.CHECK,
        input.partition,
        input.receipt,
        (outcome, count) -> {
          if (outcome != Settlement.Outcome.DONE) {
            throw new BrokerException(
                ErrorCode.STALE_DELIVERY,
                "Attempt %s of message %s in partition %d, or of one in the same receipt, is over for group '%s'. Nothing was acked or published."
                    .formatted(
                        Long.toUnsignedString(input.receipt.attempt()),
                        input.receipt.ids().get(0).first(),
                        input.partition,
                        input.group.name()));
          }
        });
  }

  private List<Publication> plan(long nowMs) {
    List<Publication> publications = new ArrayList<>(outputs.size());
    Set<Name> written = new HashSet<>();
    long bytes = 0;
    for (Output output : outputs) {
      EntryBatch entries = output.messages.entries();
      MessageFields.checkSize(entries.mostFieldBytes(), entries.mostFields());
      Topic topic = topics.topic(output.topic);
      Publication publication = new Publication(topic, output.messages, nowMs);
      if (outputs.size() > 1) {
        requireUnwritten(topics.keyspace().layouts().placeOf(output.topic).topic(), written);
        if (publication.hasDelayed()) {
          requireUnwritten(topic.delayedKey(), written);
        }
      }
      bytes += publication.bytes();
      publications.add(publication);
    }
    if (!outputs.isEmpty()) {
      topics.admit(bytes, nowMs);
    }
    return publications;
  }

  private static void requireUnwritten(Name topic, Set<Name> written) {
    if (!written.add(topic)) {
      throw BrokerException.invalid(
          "Topic '%s' has two batches in one commit. Join them.".formatted(topic));
    }
  }
}
