package io.sluice.broker.resp;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.TestBroker;
import org.junit.jupiter.api.BeforeEach;

/** A broker with one Redis client on it. */
abstract class RespFixture extends BrokerFixture {
  RespSocket client;

  @BeforeEach
  void connect() {
    client = closeLater(broker.resp());
  }

  void restart() {
    broker.restart();
    connect();
  }

  /** Runs commands that must succeed, and returns the last reply. */
  String run(String... commands) {
    String reply = "";
    for (String command : commands) {
      reply = client.call(command);
      assertThat(reply).as(command).doesNotStartWith("-");
    }
    return reply;
  }

  /** Returns another client, once the broker has it waiting in the command. */
  RespSocket blocked(String command) {
    return blocked(broker, command);
  }

  RespSocket blocked(TestBroker on, String command) {
    RespSocket reader = closeLater(on.resp());
    reader.sendRaw(RespSocket.encode("PING") + RespSocket.encode(command.split(" ", -1)));
    assertThat(reader.read()).isEqualTo("+PONG");
    return reader;
  }
}
