package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;

/** A bare HTTP/2 client, for what no gRPC library does: stop in mid-request, or never read. */
public final class GrpcSocket implements AutoCloseable {
  private static final int DATA = 0;
  private static final int HEADERS = 1;
  private static final int RESET = 3;
  private static final int SETTINGS = 4;
  private static final int END_STREAM_OR_ACK = 1;
  private static final int END_HEADERS = 4;
  private static final int FRAME_BYTES = 16 << 10;

  private final Socket socket;
  private final DataInputStream in;
  private int stream = -1;

  private record Frame(int type, int stream) {}

  public GrpcSocket(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(30_000);
    in = new DataInputStream(socket.getInputStream());
    socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));
    write(SETTINGS, 0, 0, ByteBuffer.allocate(0));
    read();
    write(SETTINGS, END_STREAM_OR_ACK, 0, ByteBuffer.allocate(0));
  }

  /** Starts a call of {@code sluice.v1.Broker}, which the later sends go to. */
  public GrpcSocket open(String method) throws IOException {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    for (String header :
        List.of(
            ":method POST",
            ":scheme http",
            ":authority localhost",
            ":path /sluice.v1.Broker/" + method,
            "content-type application/grpc")) {
      block.write(0);
      for (String part : header.split(" ", -1)) {
        block.write(part.length());
        block.write(part.getBytes(US_ASCII));
      }
    }
    stream += 2;
    write(HEADERS, END_HEADERS, stream, ByteBuffer.wrap(block.toByteArray()));
    return this;
  }

  public GrpcSocket send(byte[] request) throws IOException {
    return sendAllBut(0, request);
  }

  public GrpcSocket sendAllBut(int missingBytes, byte[] request) throws IOException {
    ByteBuffer all = ByteBuffer.allocate(5 + request.length);
    all.put((byte) 0).putInt(request.length).put(request);
    int end = all.capacity() - missingBytes;
    for (int from = 0; from < end; from += FRAME_BYTES) {
      write(DATA, 0, stream, all.slice(from, Math.min(FRAME_BYTES, end - from)));
    }
    return this;
  }

  public void endRequests() throws IOException {
    write(DATA, END_STREAM_OR_ACK, stream, ByteBuffer.allocate(0));
  }

  /** Waits until a call is reset, and returns its number, counting from 0. */
  public int nextResetCall() throws IOException {
    return await(RESET).stream() / 2;
  }

  public void awaitReply() throws IOException {
    await(DATA);
  }

  private Frame await(int type) throws IOException {
    while (true) {
      Frame frame = read();
      if (frame.type() == type) {
        return frame;
      }
    }
  }

  private Frame read() throws IOException {
    int lengthAndType = in.readInt();
    in.readByte();
    Frame frame = new Frame(lengthAndType & 0xFF, in.readInt());
    in.skipNBytes(lengthAndType >>> 8);
    return frame;
  }

  private void write(int type, int flags, int streamId, ByteBuffer payload) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(9 + payload.remaining());
    frame.putInt(payload.remaining() << 8 | type).put((byte) flags).putInt(streamId).put(payload);
    socket.getOutputStream().write(frame.array());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
