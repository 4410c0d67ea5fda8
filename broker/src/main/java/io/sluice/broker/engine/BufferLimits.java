package io.sluice.broker.engine;

/**
 * How much may be on its way to the disk and to clients. These buffers share the heap with the
 * data, so they shrink with it.
 *
 * @param congestedBytes the unsynced changes at which connections pause
 * @param unsentBytes the unsent replies, of all clients together, at which no more are made
 * @param connectionBytes what one idle Redis client is allowed for
 */
public record BufferLimits(int congestedBytes, long unsentBytes, int connectionBytes) {
  private static final int MIB = 1 << 20;
  private static final int MAX_CONNECTIONS = 10_000;
  private static final int IDLE_CONNECTION_BYTES = 8 << 10;

  /** With its session, and a record that has come in part. */
  private static final int TLS_CONNECTION_BYTES = 32 << 10;

  private static final int IDLE_CALL_BYTES = 8 << 10;

  public static BufferLimits beside(long dataLimitBytes, boolean tls) {
    return new BufferLimits(
        (int) Math.min(Math.max(dataLimitBytes / 32, MIB), 16 * MIB),
        Math.max(dataLimitBytes / 8, 16 * MIB),
        tls ? TLS_CONNECTION_BYTES : IDLE_CONNECTION_BYTES);
  }

  /** Returns the unsynced changes at which calls that cannot be paused are refused. */
  long overloadedBytes() {
    return 4L * congestedBytes;
  }

  /** Returns the size of the largest Redis command. */
  public int commandBytes() {
    return (int) Math.min(unsentBytes / 2, 32 * MIB);
  }

  /** Returns the size of the largest transaction, which is in memory and in the journal at once. */
  public int transactionBytes() {
    return (int) Math.min(unsentBytes / 2, 64 * MIB);
  }

  /** Returns what Redis clients' unfinished requests may take together: room for the largest. */
  public long requestBytes() {
    return Math.max(unsentBytes, 3L * commandBytes());
  }

  /** Returns how many Redis clients may be connected. */
  public int connections() {
    return (int) Math.min(unsentBytes / connectionBytes, MAX_CONNECTIONS);
  }

  /** Returns how many gRPC clients may be connected. Each has the state of HTTP/2 too. */
  public int grpcConnections() {
    return (int) Math.min(unsentBytes / (connectionBytes + IDLE_CONNECTION_BYTES), MAX_CONNECTIONS);
  }

  /** Returns how many TLS handshakes may be under way on each port. */
  public int handshakes() {
    return connections() / 2;
  }

  /** Returns what gRPC requests that are not yet handled may take together. */
  public long grpcRequestBytes() {
    return unsentBytes;
  }

  /** Returns how many gRPC calls may be open, on all connections together. */
  public long grpcCalls() {
    return unsentBytes / IDLE_CALL_BYTES;
  }

  /** Returns the size of the largest single reply, which leaves room for other clients'. */
  public int replyBytes() {
    return (int) Math.min(unsentBytes / 4, 128 * MIB);
  }
}
