package io.sluice.bench;

import java.util.List;

/** Work for any server that speaks RESP. It cannot tell one server from another. */
interface RespWorkload {
  String description();

  /** Plans a round whose keys start with {@code topic}. */
  Plan plan(String topic, int messages, PayloadPool payloads);

  /**
   * A round from start to finish.
   *
   * @param keys the streams that the round creates
   * @param setUp what comes before the clock starts
   * @param timed a conversation for each connection
   * @param audit what the server must answer afterwards
   */
  record Plan(
      List<String> keys, List<Exchange> setUp, List<Conversation> timed, List<Exchange> audit) {}
}
