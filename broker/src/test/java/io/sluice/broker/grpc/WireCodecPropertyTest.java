package io.sluice.broker.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.testing.Batches;
import io.sluice.broker.testing.MemoryBlocks;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.BrokerState;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.topic.TopicEffects;
import io.sluice.broker.topic.Topics;
import io.sluice.v1.ErrorReason;
import io.sluice.v1.Header;
import io.sluice.v1.Message;
import io.sluice.v1.PublishRequest;
import io.sluice.v1.ReadResponse;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Holds the port's own decoder and encoder to the generated classes. */
class WireCodecPropertyTest {
  private final PublishDecoder decoder = new PublishDecoder();
  private final MessageEncoder encoder = new MessageEncoder();

  @Property(tries = 300)
  void whatGoesInComesOut(@ForAll long seed) throws IOException {
    PublishRequest request = randomRequest(new Random(seed));
    assertThat(storeAndRead(request.toByteArray())).isEqualTo(knownFields(request));
  }

  @Property(tries = 3000)
  void damagedBytesAreRefusedOrReadAsProtobufReadsThem(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    byte[] bytes = randomRequest(random).toByteArray();
    for (int flips = 1 + random.nextInt(3); flips > 0; flips--) {
      bytes[random.nextInt(Math.min(bytes.length, 40))] = (byte) random.nextInt();
    }
    byte[] damaged =
        random.nextBoolean() ? bytes : Arrays.copyOf(bytes, random.nextInt(bytes.length));

    List<Message> stored;
    try {
      stored = storeAndRead(damaged);
    } catch (IOException | BrokerException refused) {
      return;
    }
    assertThat(stored).isEqualTo(knownFields(PublishRequest.parseFrom(damaged)));
  }

  @Example
  void everyRefusalHasAReasonOnTheWire() {
    assertThat(Arrays.stream(ErrorCode.values()).map(Statuses::reasonOf))
        .hasSize(ErrorReason.getDescriptor().getValues().size() - 1);
  }

  private List<Message> storeAndRead(byte[] request) throws IOException {
    // A request seldom starts at the start of the buffer that it arrived in.
    ByteBuffer received = ByteBuffer.allocate(request.length + 7).position(5).put(request);
    EntryBatch batch = new EntryBatch();
    Name topic = decoder.decode(received.slice(5, request.length), batch, 1).topic();
    Topics topics =
        new BrokerState(ignoredEffects(), MemoryBlocks.unused(), 1 << 30, bytes -> true).topics(0);
    Batches.publish(topics, topic, batch, 1);

    encoder.begin(batch.count(), MessageEncoder.MAX_BYTES);
    Ranges.forward(
        topics.get(topic).partition(0), EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, encoder);
    return ReadResponse.parseFrom(encoder.finish(ReadResponse.getDefaultInstance()))
        .getMessagesList()
        .stream()
        .map(m -> message(m.hasKey() ? m.getKey() : null, m.getValue(), m.getHeadersList()))
        .toList();
  }

  private static List<Message> knownFields(PublishRequest request) {
    return request.getMessagesList().stream()
        .map(m -> message(m.hasKey() ? m.getKey() : null, m.getValue(), m.getHeadersList()))
        .toList();
  }

  private static Message message(ByteString key, ByteString value, List<Header> headers) {
    Message.Builder message = Message.newBuilder().setValue(value);
    headers.forEach(h -> message.addHeadersBuilder().setName(h.getName()).setValue(h.getValue()));
    return (key == null ? message : message.setKey(key)).build();
  }

  private static PublishRequest randomRequest(Random random) {
    UnknownFieldSet fromANewerClient =
        UnknownFieldSet.newBuilder()
            .addField(99, UnknownFieldSet.Field.newBuilder().addVarint(7).addFixed32(8).build())
            .build();
    PublishRequest.Builder request = PublishRequest.newBuilder().setTopic("t");
    for (int messages = 1 + random.nextInt(6); messages > 0; messages--) {
      Message.Builder message = request.addMessagesBuilder().setValue(randomBytes(random));
      if (random.nextBoolean()) {
        message.setKey(randomBytes(random));
      }
      for (int headers = random.nextInt(3); headers > 0; headers--) {
        message.addHeadersBuilder().setName(randomBytes(random)).setValue(randomBytes(random));
      }
      if (random.nextInt(4) == 0) {
        message.setUnknownFields(fromANewerClient);
      }
    }
    return request.build();
  }

  /** The sizes lie around those at which a length needs another byte. */
  private static ByteString randomBytes(Random random) {
    int[] sizes = {0, 0, 0, 100, 125, 16_380};
    byte[] bytes = new byte[sizes[random.nextInt(sizes.length)] + random.nextInt(6)];
    random.nextBytes(bytes);
    return ByteString.copyFrom(bytes);
  }

  private static TopicEffects ignoredEffects() {
    return (TopicEffects)
        Proxy.newProxyInstance(
            TopicEffects.class.getClassLoader(),
            new Class<?>[] {TopicEffects.class},
            (proxy, method, arguments) -> null);
  }
}
