package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.broker.storage.Fsync;
import io.sluice.consumer.Consumer;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/**
 * Does briefly what a broker and its clients do, in the directory that it is given. The launcher
 * has the JVM archive the classes that this loads, so that later starts need not parse them.
 */
final class Rehearsal {
  private static final String HOST = "127.0.0.1";
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private Rehearsal() {}

  public static void main(String[] args) throws IOException {
    Main.commandLine().parseArgs("serve", "--data-dir", args[0]);
    Broker.Settings settings =
        new Broker.Settings(
            Path.of(args[0]), HOST, new Broker.Ports(0, 0, 0), 16 << 20, Fsync.ALWAYS);
    // The second round replays the first.
    for (int round = 0; round < 2; round++) {
      try (Broker broker = Broker.start(settings, Throwable::printStackTrace)) {
        use(broker.ports());
      }
    }
  }

  private static void use(Broker.Ports ports) throws IOException {
    String url = "sluice://" + HOST + ":" + ports.grpc();
    try (Producer producer = Producer.builder(url).deadline(PATIENCE).connect();
        Consumer consumer = Consumer.builder(url).deadline(PATIENCE).connect()) {
      producer.send("t", new byte[1]).join();
      consumer.ack(consumer.fetch("t", "g", 1, Duration.ZERO).join()).join();
    }
    Main.execute(Map.of(), "group", "list", "--server", url);
    converse(ports.resp(), "PING\r\nXADD t * f v\r\nXREADGROUP GROUP g c STREAMS t >\r\nQUIT\r\n");
    converse(ports.http(), "GET /metrics HTTP/1.0\r\n\r\n");
  }

  private static void converse(int port, String requests) throws IOException {
    try (Socket socket = new Socket(InetAddress.getAllByName(HOST)[0], port)) {
      socket.setSoTimeout((int) PATIENCE.toMillis());
      socket.getOutputStream().write(requests.getBytes(US_ASCII));
      socket.getInputStream().readAllBytes();
    }
  }
}
