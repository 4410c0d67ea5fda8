package io.sluice.consumer;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.protocol.Payloads;
import io.sluice.protocol.Tags;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A reply that carries messages. Those are read straight from the wire; its few other fields are
 * left for the generated parser.
 */
record DecodedReply(List<Message> messages, long messageBytes, ByteString otherFields) {
  private static final byte[] EMPTY = {};

  static DecodedReply decode(ByteBuffer reply, Source source) throws IOException {
    return decode(reply, new Arrival(source, System.nanoTime()));
  }

  static DecodedReply decode(ByteBuffer reply, Arrival arrival) throws IOException {
    CodedInputStream in = Payloads.reader(reply);
    List<Message> messages = new ArrayList<>();
    long messageBytes = 0;
    ByteString others = ByteString.EMPTY;
    while (!in.isAtEnd()) {
      int start = in.getTotalBytesRead();
      int tag = in.readTag();
      if (tag == Tags.REPLY_MESSAGE) {
        Message message = readMessage(in, arrival);
        messages.add(message);
        messageBytes += message.wireBytes();
      } else {
        in.skipField(tag);
        others =
            others.concat(ByteString.copyFrom(reply.slice(start, in.getTotalBytesRead() - start)));
      }
    }
    return new DecodedReply(Collections.unmodifiableList(messages), messageBytes, others);
  }

  private static Message readMessage(CodedInputStream in, Arrival arrival) throws IOException {
    int wireBytes = in.readRawVarint32();
    int outerLimit = in.pushLimit(wireBytes);
    MessageId id = MessageId.START;
    long attempt = 0;
    int failures = 0;
    byte[] key = null;
    byte[] value = null;
    List<Header> headers = null;
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (tag) {
        case Tags.VALUE -> value = in.readByteArray();
        case Tags.KEY -> key = in.readByteArray();
        case Tags.ID -> id = readId(in);
        case Tags.ATTEMPT -> attempt = in.readUInt64();
        case Tags.FAILURES -> failures = in.readUInt32();
        case Tags.HEADER -> {
          if (headers == null) {
            headers = new ArrayList<>();
          }
          headers.add(readHeader(in));
        }
        default -> in.skipField(tag);
      }
    }
    in.popLimit(outerLimit);
    return new Message(
        arrival,
        id,
        attempt,
        failures,
        key,
        value,
        headers == null ? List.of() : Collections.unmodifiableList(headers),
        wireBytes);
  }

  private static MessageId readId(CodedInputStream in) throws IOException {
    int outerLimit = in.pushLimit(in.readRawVarint32());
    int partition = 0;
    long ms = 0;
    long seq = 0;
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (tag) {
        case Tags.ID_MS -> ms = in.readUInt64();
        case Tags.ID_SEQ -> seq = in.readUInt64();
        case Tags.ID_PARTITION -> partition = in.readUInt32();
        default -> in.skipField(tag);
      }
    }
    in.popLimit(outerLimit);
    return new MessageId(partition, ms, seq);
  }

  private static Header readHeader(CodedInputStream in) throws IOException {
    int outerLimit = in.pushLimit(in.readRawVarint32());
    byte[] name = EMPTY;
    byte[] value = EMPTY;
    for (int tag; (tag = in.readTag()) != 0; ) {
      switch (tag) {
        case Tags.HEADER_NAME -> name = in.readByteArray();
        case Tags.HEADER_VALUE -> value = in.readByteArray();
        default -> in.skipField(tag);
      }
    }
    in.popLimit(outerLimit);
    return Header.of(name, value);
  }
}
