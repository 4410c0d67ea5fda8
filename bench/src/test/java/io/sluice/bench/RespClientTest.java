package io.sluice.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class RespClientTest {
  private RespClient client;
  private Socket server;

  @BeforeEach
  void connect() throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      client = new RespClient(listener.getLocalPort(), 1, Duration.ofSeconds(2));
      server = listener.accept();
    }
  }

  @AfterEach
  void disconnect() throws IOException {
    client.close();
    server.close();
  }

  @Test
  void sendsARequestLargerThanTheSocketTakesAtOnce() throws Exception {
    byte[] request = new byte[16 << 20];
    new SplittableRandom(1).nextBytes(request);
    FutureTask<byte[]> received =
        new FutureTask<>(
            () -> {
              byte[] bytes = server.getInputStream().readNBytes(request.length);
              answer("+OK\r\n");
              return bytes;
            });
    new Thread(received).start();
    play(
        new Exchange(
            "large", new RespBuffer().put(request), List.of("+OK\r\n".getBytes(US_ASCII))));
    assertThat(received.get()).isEqualTo(request);
  }

  @Test
  void namesTheCommandThatGotTheWrongReply() throws IOException {
    answer(":9\r\n");
    assertThatThrownBy(() -> play(Exchanges.length("k", 10)))
        .hasMessage("XLEN: Expected ':10' but the server sent ':9'.");
  }

  @Test
  void refusesAReplyThatNothingAskedFor() throws IOException {
    answer("+PONG\r\n+PONG\r\n");
    assertThatThrownBy(() -> play(Exchanges.ping())).hasMessageContaining("nothing more");
  }

  @Test
  void givesUpOnASilentServer() {
    assertThatThrownBy(() -> play(Exchanges.ping())).hasMessageContaining("silent for 2 s");
  }

  private void answer(String replies) throws IOException {
    server.getOutputStream().write(replies.getBytes(US_ASCII));
  }

  private void play(Exchange exchange) throws IOException {
    client.run(List.of(new Script(List.of(exchange))));
  }
}
