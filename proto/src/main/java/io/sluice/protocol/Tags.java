package io.sluice.protocol;

import com.google.protobuf.WireFormat;
import io.sluice.v1.CommitRequest;
import io.sluice.v1.FetchResponse;
import io.sluice.v1.Header;
import io.sluice.v1.Message;
import io.sluice.v1.MessageId;
import io.sluice.v1.PublishRequest;
import io.sluice.v1.StoredMessage;

/**
 * The Protobuf tags of the fields that carry messages. The broker and the SDKs read and write these
 * in place, since the generated classes would cost several objects per message. Each tag fits in
 * one byte.
 */
public final class Tags {
  private static final int SIZED = WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int VARINT = WireFormat.WIRETYPE_VARINT;

  public static final int PUBLISH_TOPIC = (PublishRequest.TOPIC_FIELD_NUMBER << 3) | SIZED;
  public static final int PUBLISH_MESSAGE = (PublishRequest.MESSAGES_FIELD_NUMBER << 3) | SIZED;
  public static final int PUBLISH_PRODUCER = (PublishRequest.PRODUCER_ID_FIELD_NUMBER << 3) | SIZED;
  public static final int PUBLISH_SEQUENCE = (PublishRequest.SEQUENCE_FIELD_NUMBER << 3) | VARINT;

  public static final int COMMIT_ACK = (CommitRequest.ACKS_FIELD_NUMBER << 3) | SIZED;
  public static final int COMMIT_PUBLISH = (CommitRequest.PUBLISHES_FIELD_NUMBER << 3) | SIZED;

  /** Every response that holds stored messages has them under this tag. */
  public static final int REPLY_MESSAGE = (FetchResponse.MESSAGES_FIELD_NUMBER << 3) | SIZED;

  // A Message and a StoredMessage agree on these three.
  public static final int KEY = (Message.KEY_FIELD_NUMBER << 3) | SIZED;
  public static final int VALUE = (Message.VALUE_FIELD_NUMBER << 3) | SIZED;
  public static final int HEADER = (Message.HEADERS_FIELD_NUMBER << 3) | SIZED;

  public static final int DEDUP_ID = (Message.DEDUP_ID_FIELD_NUMBER << 3) | SIZED;
  public static final int DELAY = (Message.DELAY_MS_FIELD_NUMBER << 3) | VARINT;
  public static final int DELIVER_AT = (Message.DELIVER_AT_MS_FIELD_NUMBER << 3) | VARINT;

  public static final int ID = (StoredMessage.ID_FIELD_NUMBER << 3) | SIZED;
  public static final int ATTEMPT = (StoredMessage.ATTEMPT_FIELD_NUMBER << 3) | VARINT;

  public static final int FAILURES = (StoredMessage.FAILURES_FIELD_NUMBER << 3) | VARINT;

  public static final int HEADER_NAME = (Header.NAME_FIELD_NUMBER << 3) | SIZED;
  public static final int HEADER_VALUE = (Header.VALUE_FIELD_NUMBER << 3) | SIZED;

  public static final int ID_MS = (MessageId.MS_FIELD_NUMBER << 3) | VARINT;
  public static final int ID_SEQ = (MessageId.SEQ_FIELD_NUMBER << 3) | VARINT;
  public static final int ID_PARTITION = (MessageId.PARTITION_FIELD_NUMBER << 3) | VARINT;

  private Tags() {}
}
