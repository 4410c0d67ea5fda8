package io.sluice.broker.importing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A blocking RESP2 connection whose replies are taken a value at a time. Client libraries build a
 * reply whole, and one page of a stream may be gigabytes.
 *
 * <p>Reading an error reply throws {@link RedisRefusal}, and a broken connection {@link
 * ImportFailure}.
 */
final class RedisConnection implements AutoCloseable {
  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int SILENCE_MS = 60_000;
  private static final int MAX_TEXT_BYTES = 4096;

  private final RedisAddress address;
  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;
  private final byte[] buffer = new byte[64 << 10];
  private int position;
  private int limit;

  RedisConnection(RedisAddress address, @Nullable SSLContext tls) {
    this.address = address;
    try {
      socket = connect(address, tls);
      in = socket.getInputStream();
      out = new BufferedOutputStream(socket.getOutputStream());
    } catch (IOException e) {
      throw new ImportFailure(
          "Cannot connect to Redis at %s: %s.".formatted(address, inWords(e)), e);
    }
  }

  private static String inWords(IOException failure) {
    if (failure instanceof UnknownHostException) {
      return "no host has that name";
    }
    if (failure instanceof SocketTimeoutException) {
      return "it did not answer in time";
    }
    // The messages of the outer exceptions quote the inner ones' class names.
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      root = cause;
    }
    String words = Objects.requireNonNullElse(root.getMessage(), "the connection failed");
    return failure instanceof SSLException ? "TLS failed: " + words : words;
  }

  private static Socket connect(RedisAddress address, @Nullable SSLContext tls) throws IOException {
    Socket plain = new Socket();
    try {
      plain.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_TIMEOUT_MS);
      plain.setTcpNoDelay(true);
      plain.setSoTimeout(CONNECT_TIMEOUT_MS);
      Socket socket = tls == null ? plain : secure(plain, address, tls);
      socket.setSoTimeout(SILENCE_MS);
      return socket;
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }

  private static Socket secure(Socket plain, RedisAddress address, SSLContext tls)
      throws IOException {
    SSLSocket socket =
        (SSLSocket)
            tls.getSocketFactory().createSocket(plain, address.host(), address.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  /** Queues a command, which leaves when a reply is awaited. Words are bytes, or sent as text. */
  RedisConnection send(Object... words) {
    try {
      out.write(("*" + words.length + "\r\n").getBytes(UTF_8));
      for (Object word : words) {
        ByteString bytes =
            word instanceof ByteString raw ? raw : ByteString.copyFromUtf8(word.toString());
        out.write(("$" + bytes.size() + "\r\n").getBytes(UTF_8));
        bytes.writeTo(out);
        out.write('\r');
        out.write('\n');
      }
      return this;
    } catch (IOException e) {
      throw lost(e);
    }
  }

  /** Reads the head of an array, and returns how many values follow. It is -1 for nil. */
  long array() {
    expect('*');
    return number();
  }

  long integer() {
    expect(':');
    return number();
  }

  /** Takes a nil, and tells whether that is what came. */
  boolean takeNil() {
    int type = peek(0);
    if ((type != '$' && type != '*') || peek(1) != '-') {
      return false;
    }
    line();
    return true;
  }

  /** Reads a status, or a short bulk string. */
  String text() {
    if (peek(0) == '+') {
      return line().substring(1);
    }
    ByteString bytes = bulk(MAX_TEXT_BYTES);
    if (bytes == null) {
      throw malformed();
    }
    return bytes.toStringUtf8();
  }

  /** Reads a bulk string, or passes over it and returns null if it is longer than this. */
  @Nullable ByteString bulk(long maxBytes) {
    expect('$');
    long size = number();
    if (size < 0) {
      throw malformed();
    }
    byte[] bytes = size > maxBytes ? null : new byte[(int) size];
    take(size, bytes);
    take(2, null);
    return bytes == null ? null : UnsafeByteOperations.unsafeWrap(bytes);
  }

  /** Passes over values, however large and deep. */
  void skip(long values) {
    for (long left = values; left > 0; left--) {
      if (!takeNil()) {
        switch (peek(0)) {
          case '*' -> left += array();
          case ':' -> integer();
          case '+' -> line();
          default -> bulk(-1);
        }
      }
    }
  }

  ImportFailure malformed() {
    return lost(new ProtocolException("its reply is not what Redis would give"));
  }

  private void expect(char type) {
    int found = peek(0);
    if (found == '-') {
      throw new RedisRefusal(line().substring(1));
    }
    if (found != type) {
      throw malformed();
    }
    position++;
  }

  private long number() {
    boolean negative = peek(0) == '-';
    position += negative ? 1 : 0;
    long value = 0;
    for (int digit; (digit = peek(0)) != '\r'; position++) {
      if (digit < '0' || digit > '9') {
        throw malformed();
      }
      value = value * 10 + (digit - '0');
    }
    take(2, null);
    return negative ? -value : value;
  }

  private String line() {
    int length = 0;
    while (peek(length) != '\r') {
      if (++length == MAX_TEXT_BYTES) {
        throw malformed();
      }
    }
    String line = new String(buffer, position, length, UTF_8);
    take(length + 2L, null);
    return line;
  }

  private void take(long count, byte @Nullable [] into) {
    for (long done = 0; done < count; ) {
      peek(0);
      int step = (int) Math.min(count - done, limit - position);
      if (into != null) {
        System.arraycopy(buffer, position, into, (int) done, step);
      }
      position += step;
      done += step;
    }
  }

  private int peek(int ahead) {
    while (position + ahead >= limit) {
      fill();
    }
    return buffer[position + ahead];
  }

  private void fill() {
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    limit -= position;
    position = 0;
    try {
      out.flush();
      int read = in.read(buffer, limit, buffer.length - limit);
      if (read < 0) {
        throw new EOFException("it closed the connection");
      }
      limit += read;
    } catch (IOException e) {
      throw lost(e);
    }
  }

  private ImportFailure lost(IOException cause) {
    return new ImportFailure(
        "Cannot read from Redis at %s: %s.".formatted(address, inWords(cause)), cause);
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException ignored) {
      // Nothing more is wanted from it.
    }
  }
}
