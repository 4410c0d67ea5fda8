package io.sluice.broker.grpc;

import io.sluice.broker.delivery.Ask;
import io.sluice.broker.engine.BlockedReader;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Interest;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.engine.Wait;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.protocol.Limits;
import io.sluice.v1.FetchRequest;
import io.sluice.v1.FetchResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Fetch: answers as soon as there is a message, or when the wait runs out. */
final class FetchCall extends UnaryCall {
  private final MessageEncoder encoder;
  private Loop.Timer timeout = Loop.Timer.NONE;
  private @Nullable Wait wait;

  FetchCall(Engine engine, Call call, MessageEncoder encoder) {
    super(engine, call);
    this.encoder = encoder;
    call.takeShortReplies();
  }

  @Override
  void handle(ByteBuffer received) throws IOException {
    FetchRequest request = FetchRequest.parseFrom(received);
    int waitMs = Fields.atMost("wait_ms", request.getWaitMs(), Limits.MAX_FETCH_WAIT_MS);
    Poll poll = new Poll(request);
    if (poll.answerIfAny()) {
      return;
    }
    if (waitMs == 0) {
      answerEmpty();
    } else {
      timeout = engine.loop().schedule(waitMs, () -> call.run(this::answerEmpty));
      poll.block();
    }
  }

  @Override
  public void onOver() {
    timeout.cancel();
    if (wait != null) {
      wait.cancel();
    }
  }

  private void answerEmpty() {
    call.answer(FetchResponse.getDefaultInstance().toByteArray());
  }

  private final class Poll implements BlockedReader {
    private final Ask ask;
    private final int maxMessages;
    private final TopicGroup group;

    Poll(FetchRequest request) {
      ask =
          Ask.ofFetch(
              Fields.consumer(request.getConsumer()),
              Fields.ackDeadlineMs(request.getAckDeadlineMs()));
      maxMessages = Fields.maxMessages(request.getMaxMessages());
      group = call.join(request.getTopic(), request.getGroup());
    }

    boolean answerIfAny() {
      encoder.begin(maxMessages, MessageEncoder.MAX_BYTES);
      group.fetch(ask, engine.nowMs(), encoder);
      if (encoder.count() == 0) {
        return false;
      }
      call.answer(encoder.finish(FetchResponse.getDefaultInstance()));
      return true;
    }

    void block() {
      wait = engine.blockedReaders().block(this, Interest.inAll(group, ask.consumer()));
    }

    @Override
    public void wake() {
      call.run(() -> call.attempt(this::answerOrBlock));
    }

    private void answerOrBlock() {
      group.refresh();
      requireRoom();
      if (!answerIfAny()) {
        block();
      }
    }
  }
}
