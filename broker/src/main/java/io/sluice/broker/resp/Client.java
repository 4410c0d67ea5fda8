package io.sluice.broker.resp;

/** What a command may do with the connection that sent it. */
interface Client {
  RespWriter out();

  /**
   * Holds back the client's later commands until {@link #unblock}.
   *
   * @param onDisconnect runs if the client goes away first
   */
  void block(Runnable onDisconnect);

  /** Sends what has been written to {@link #out}, and lets the client go on. */
  void unblock();
}
