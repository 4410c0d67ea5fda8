package io.sluice.client.internal;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SendResult;
import io.sluice.client.SluiceException;
import io.sluice.protocol.Limits;
import io.sluice.protocol.Payloads;
import io.sluice.v1.AckRequest;
import io.sluice.v1.CommitRequest;
import io.sluice.v1.CommitResponse;
import io.sluice.v1.PublishRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A {@code CommitRequest} that lacks only its producer ID and sequence, and reads its reply. */
public final class EncodedCommit {
  private static final int PUBLISHED_TAG =
      (CommitResponse.PUBLISHED_FIELD_NUMBER << 3) | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  /** One topic's outputs, and where each stood among all of them. */
  private record Part(String topic, List<Integer> positions, ByteString messages) {}

  private final ByteString acks;
  private final List<Part> parts = new ArrayList<>();
  private final int outputCount;

  /** Copies the messages. Throws a {@link SluiceException} for what the broker would refuse. */
  public EncodedCommit(List<AckRequest> acks, List<OutgoingMessage> outputs) {
    this.acks = CommitRequest.newBuilder().addAllAcks(acks).build().toByteString();
    this.outputCount = outputs.size();
    Map<String, List<Integer>> positionsByTopic = new LinkedHashMap<>();
    List<WireMessage> messages = new ArrayList<>(outputCount);
    long requestBytes = this.acks.size();
    for (OutgoingMessage output : outputs) {
      positionsByTopic
          .computeIfAbsent(output.topic(), topic -> new ArrayList<>())
          .add(messages.size());
      WireMessage message = WireMessage.of(output);
      messages.add(message);
      requestBytes += message.encodedBytes();
    }
    requireAtMost("bytes", requestBytes, Limits.MAX_RPC_BYTES);
    requireAtMost("topics", positionsByTopic.size(), Limits.MAX_COMMIT_TOPICS);
    positionsByTopic.forEach(
        (topic, positions) -> {
          requireAtMost("messages for one topic", positions.size(), Limits.MAX_BATCH_MESSAGES);
          parts.add(
              new Part(topic, positions, encode(positions.stream().map(messages::get).toList())));
        });
  }

  public int outputCount() {
    return outputCount;
  }

  public int outputBytes() {
    return parts.stream().mapToInt(part -> part.messages().size()).sum();
  }

  public List<String> topics() {
    return parts.stream().map(Part::topic).toList();
  }

  byte[] request(ByteString producerId, long sequence) {
    List<ByteString> publishes = new ArrayList<>();
    int size = acks.size();
    for (Part part : parts) {
      ByteString publish =
          PublishRequest.newBuilder()
              .setTopic(part.topic())
              .setProducerId(producerId)
              .setSequence(sequence)
              .build()
              .toByteString()
              .concat(part.messages());
      publishes.add(publish);
      size += CodedOutputStream.computeBytesSize(CommitRequest.PUBLISHES_FIELD_NUMBER, publish);
    }
    return written(
        size,
        out -> {
          out.writeRawBytes(acks);
          for (ByteString publish : publishes) {
            out.writeBytes(CommitRequest.PUBLISHES_FIELD_NUMBER, publish);
          }
        });
  }

  /** Returns one result for each output, in the order that they were given. */
  List<SendResult> results(ByteBuffer reply) throws IOException {
    List<PublishReply> published = new ArrayList<>();
    CodedInputStream in = Payloads.reader(reply);
    for (int tag; (tag = in.readTag()) != 0; ) {
      if (tag == PUBLISHED_TAG) {
        published.add(new PublishReply(in.readBytes().newCodedInput()));
      } else {
        in.skipField(tag);
      }
    }
    SendResult[] results = new SendResult[outputCount];
    for (int i = 0; i < parts.size(); i++) {
      List<Integer> positions = parts.get(i).positions();
      if (i >= published.size() || published.get(i).ids() != positions.size()) {
        throw new InvalidProtocolBufferException("The reply does not match the request.");
      }
      for (int position : positions) {
        results[position] = published.get(i).nextResult();
      }
    }
    return List.of(results);
  }

  private static ByteString encode(List<WireMessage> messages) {
    return UnsafeByteOperations.unsafeWrap(
        written(
            messages.stream().mapToInt(WireMessage::encodedBytes).sum(),
            out -> {
              for (WireMessage message : messages) {
                message.writeTo(out);
              }
            }));
  }

  private interface Writer {
    void writeTo(CodedOutputStream out) throws IOException;
  }

  private static byte[] written(int size, Writer writer) {
    byte[] bytes = new byte[size];
    try {
      writer.writeTo(CodedOutputStream.newInstance(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes;
  }

  private static void requireAtMost(String what, long actual, int limit) {
    if (actual > limit) {
      throw new SluiceException(
          SluiceException.Reason.REQUEST_TOO_LARGE,
          "One atomic call takes at most %d %s, and this has %d. Split it."
              .formatted(limit, what, actual));
    }
  }
}
