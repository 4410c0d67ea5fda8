package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.StringJoiner;
import javax.net.SocketFactory;

/**
 * A bare RESP2 client. A character stands for one byte, and a reply comes back as text that keeps
 * its type: {@code +OK}, {@code -ERR x}, {@code :1}, {@code 'bulk'}, {@code [a b]}, {@code nil} or
 * {@code nil[]}.
 */
public final class RespSocket implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;

  public RespSocket(int port) {
    this(port, 30_000);
  }

  public RespSocket(int port, int readTimeoutMs) {
    this(SocketFactory.getDefault(), port, readTimeoutMs);
  }

  public RespSocket(SocketFactory sockets, int port, int readTimeoutMs) {
    try {
      socket = sockets.createSocket(InetAddress.getLoopbackAddress(), port);
      socket.setSoTimeout(readTimeoutMs);
      socket.setTcpNoDelay(true);
      in = new BufferedInputStream(socket.getInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a command whose arguments are separated by spaces, and returns the reply. */
  public String call(String line) {
    return callWith(line.split(" ", -1));
  }

  public String callWith(String... arguments) {
    sendRaw(encode(arguments));
    return read();
  }

  public void send(String line) {
    sendRaw(encode(line.split(" ", -1)));
  }

  public static String encode(String... arguments) {
    StringBuilder command = new StringBuilder("*" + arguments.length + "\r\n");
    for (String argument : arguments) {
      command.append('$').append(argument.length()).append("\r\n").append(argument).append("\r\n");
    }
    return command.toString();
  }

  public void sendRaw(String bytes) {
    try {
      socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Closes the sending half of the connection. */
  public void endInput() throws IOException {
    socket.shutdownOutput();
  }

  public String read() {
    try {
      return readReply();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String readReply() throws IOException {
    String line = readLine();
    char type = line.charAt(0);
    if (type != '$' && type != '*') {
      return line;
    }
    int length = Integer.parseInt(line.substring(1));
    if (length < 0) {
      return type == '$' ? "nil" : "nil[]";
    }
    if (type == '$') {
      return "'" + readBulk(length) + "'";
    }
    StringJoiner elements = new StringJoiner(" ", "[", "]");
    for (int i = 0; i < length; i++) {
      elements.add(readReply());
    }
    return elements.toString();
  }

  /** Reads the bytes that a length announced, and the line end after them. */
  public String readBulk(int length) throws IOException {
    String bytes = new String(in.readNBytes(length + 2), ISO_8859_1);
    if (bytes.length() < length + 2 || !bytes.endsWith("\r\n")) {
      throw new IOException("Not " + length + " bytes and a line end: " + bytes);
    }
    return bytes.substring(0, length);
  }

  public String readLine() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int b; (b = in.read()) != '\n'; ) {
      if (b < 0) {
        throw new EOFException("The server closed the connection");
      }
      line.append((char) b);
    }
    return line.substring(0, line.length() - 1);
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
