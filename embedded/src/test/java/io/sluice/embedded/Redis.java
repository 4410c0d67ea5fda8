package io.sluice.embedded;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** Sends one command to the Redis port. */
final class Redis {
  private Redis() {}

  static String call(int port, String command) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write((command + "\r\nQUIT\r\n").getBytes(US_ASCII));
      String replies = new String(socket.getInputStream().readAllBytes(), US_ASCII);
      return replies.lines().findFirst().orElseThrow();
    }
  }
}
