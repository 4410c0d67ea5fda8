package io.sluice.protocol;

/** The protocol's limits and defaults. The broker enforces them, and the SDKs stay within them. */
public final class Limits {
  /** The largest gRPC request or reply, which is what gRPC libraries accept by default. */
  public static final int MAX_RPC_BYTES = 4 << 20;

  /** The most that a message's key, value and headers take together. */
  public static final int MAX_MESSAGE_BYTES = 3 << 20;

  public static final int MAX_HEADERS = 10_000;

  /** The most messages that one request publishes, asks for, claims or settles. */
  public static final int MAX_BATCH_MESSAGES = 65_536;

  /** The most topics, groups, consumers or pending messages in one page of a listing. */
  public static final int MAX_PAGE_ITEMS = 500;

  /** The size of a batch or page when the request names none. */
  public static final int DEFAULT_COUNT = 100;

  /** The longest name of a topic, group or consumer. */
  public static final int MAX_NAME_BYTES = 1024;

  /** Databases are numbered from 0. Each has topics of its own. */
  public static final int DATABASES = 16;

  public static final int MAX_PRODUCER_ID_BYTES = 64;

  /** How many of a producer's latest requests to one topic the broker recognises when retried. */
  public static final int PRODUCER_WINDOW = 16;

  /** How long the broker remembers a producer that has stopped publishing to a topic. */
  public static final long PRODUCER_RETENTION_MS = 15 * 60_000;

  public static final int DEFAULT_ACK_DEADLINE_MS = 30_000;

  /** The longest ack deadline, and the longest delay on a nack. */
  public static final int MAX_DELAY_MS = 12 * 60 * 60_000;

  /** The longest delay on a publish. */
  public static final long MAX_PUBLISH_DELAY_MS = 366L * 24 * 60 * 60_000;

  public static final int MAX_PARTITIONS = 1024;

  public static final int MAX_DEDUP_ID_BYTES = 1024;

  /** The most topics that one commit publishes to. */
  public static final int MAX_COMMIT_TOPICS = 1000;

  /** How much of a nack's error text is kept. */
  public static final int MAX_ERROR_BYTES = 1024;

  public static final int MAX_FILTER_HEADERS = 100;

  public static final int MAX_FETCH_WAIT_MS = 5 * 60_000;

  /** How often the broker sends a heartbeat on a subscription. */
  public static final int HEARTBEAT_MS = 5_000;

  public static final int MIN_PASSWORD_BYTES = 8;
  public static final int MAX_PASSWORD_BYTES = 1024;

  private Limits() {}
}
