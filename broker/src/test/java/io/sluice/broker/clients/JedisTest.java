package io.sluice.broker.clients;

import static io.sluice.broker.clients.StreamClient.GROUP;
import static io.sluice.broker.clients.StreamClient.POLL_TIMEOUT;
import static io.sluice.broker.clients.StreamClient.STREAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sluice.broker.clients.StreamClient.Message;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.AbstractTransaction;
import redis.clients.jedis.resps.StreamConsumerFullInfo;
import redis.clients.jedis.resps.StreamFullInfo;
import redis.clients.jedis.resps.StreamGroupFullInfo;

class JedisTest extends ClientScenarios<JedisStreamClient> {
  @Override
  JedisStreamClient open(ClientSettings settings) {
    return new JedisStreamClient(settings);
  }

  /** None of the other libraries has a call for it. */
  @Test
  void parsesXinfoStreamFull() {
    List<Message> sent = publish(2);
    long beforeMs = System.currentTimeMillis();
    client.read("ann", POLL_TIMEOUT);
    client.ack(sent.get(0).id());
    String heldId = sent.get(1).id();

    StreamFullInfo info = client.redis.xinfoStreamFull(STREAM);

    long afterMs = System.currentTimeMillis();
    assertThat(info.getLength()).isEqualTo(2);
    assertThat(info.getLastGeneratedId()).hasToString(heldId);
    assertThat(JedisStreamClient.messages(info.getEntries())).isEqualTo(sent);
    assertThat(info.getGroups()).extracting(StreamGroupFullInfo::getName).containsExactly(GROUP);

    StreamGroupFullInfo group = info.getGroups().get(0);
    assertThat(group.getLastDeliveredId()).hasToString(heldId);
    assertThat(group.getPelCount()).isOne();
    assertThat(group.getGroupFullInfo()).containsEntry("entries-read", 2L).containsEntry("lag", 0L);
    assertThat(group.getPending())
        .map(row -> tuple(row.get(0).toString(), row.get(1), row.get(3)))
        .containsExactly(tuple(heldId, "ann", 1L));
    assertThat(group.getConsumers())
        .extracting(StreamConsumerFullInfo::getName, StreamConsumerFullInfo::getPelCount)
        .containsExactly(tuple("ann", 1L));

    StreamConsumerFullInfo ann = group.getConsumers().get(0);
    assertThat(ann.getPending())
        .map(row -> tuple(row.get(0).toString(), row.get(2)))
        .containsExactly(tuple(heldId, 1L));
    long deliveredMs = (Long) ann.getPending().get(0).get(1);
    // The server's clock may be a cached one.
    assertThat(List.of(ann.getSeenTime(), ann.getActiveTime(), deliveredMs))
        .allSatisfy(timeMs -> assertThat(timeMs).isBetween(beforeMs - 1000, afterMs + 1000));
  }

  @Test
  void aWriteToAWatchedStreamAbortsTheTransaction() {
    try (AbstractTransaction transaction = client.redis.transaction(false)) {
      transaction.watch(STREAM);
      client.publish("first");
      transaction.multi();
      JedisStreamClient.enqueue(transaction, List.of("too late"));

      assertThat(transaction.exec()).isNull();
    }
    assertThat(client.stream().last().body()).isEqualTo("first");
  }
}
