package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.LinkedHashMap;
import java.util.Map;

/** One HTTP request on a bare socket, so that a test chooses every header. */
public final class HttpSocket {
  /** The head is the status line and the headers. */
  public record Reply(int status, String head, String body) {}

  private HttpSocket() {}

  /**
   * Sends a request, and reads all of the reply.
   *
   * @param request such as {@code GET /metrics}
   * @param headers whole lines. Host is 127.0.0.1 and the type JSON unless they say otherwise
   */
  public static Reply ask(int port, String request, String body, String... headers) {
    Map<String, String> lines = new LinkedHashMap<>();
    lines.put("Host", "Host: 127.0.0.1:" + port);
    lines.put("Content-Type", "Content-Type: application/json");
    lines.put("Content-Length", "Content-Length: " + body.getBytes(UTF_8).length);
    lines.put("Connection", "Connection: close");
    for (String header : headers) {
      lines.put(header.substring(0, header.indexOf(':')), header);
    }
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(30_000);
      String head = request + " HTTP/1.1\r\n" + String.join("\r\n", lines.values());
      socket.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(UTF_8));
      String[] reply =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return new Reply(Integer.parseInt(reply[0].split(" ", 3)[1]), reply[0], reply[1]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
