package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.UnsafeByteOperations;
import io.sluice.broker.engine.Backup;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.user.Right;
import io.sluice.v1.BackupChunk;
import io.sluice.v1.BackupProto;
import io.sluice.v1.TakeBackupRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The methods of {@code sluice.v1.Backups}. */
final class BackupService {
  static final ServiceDescriptor DESCRIPTOR =
      BackupProto.getDescriptor().findServiceByName("Backups");

  /** The next chunk is read while less than this is unsent, so the disk and the network overlap. */
  private static final int WINDOW_BYTES = 2 << 20;

  private final Engine engine;

  BackupService(Engine engine) {
    this.engine = engine;
  }

  void bind(Methods.Factory methods) {
    methods.of(DESCRIPTOR).call("TakeBackup", BackupCall::new);
  }

  private final class BackupCall extends UnaryCall implements Backup.Receiver {
    private @Nullable Backup backup;

    BackupCall(Call call) {
      super(BackupService.this.engine, call);
    }

    @Override
    void handle(ByteBuffer received) throws IOException {
      var unused = TakeBackupRequest.parseFrom(received);
      call.access().requireEverywhere(Right.ADMIN);
      backup = engine.beginBackup(this);
    }

    @Override
    public void onChunk(Backup.Chunk chunk) {
      call.run(
          () -> {
            call.send(
                BackupChunk.newBuilder()
                    .setPath(chunk.path())
                    .setData(UnsafeByteOperations.unsafeWrap(chunk.bytes()))
                    .setTotalBytes(chunk.totalBytes())
                    .build());
            if (chunk.last()) {
              call.finish();
            } else {
              onReplySent();
            }
          });
    }

    @Override
    public void onFailed(BrokerException failure) {
      call.run(() -> call.refuse(failure));
    }

    @Override
    public void onReplySent() {
      if (backup != null && call.backlogBytes() < WINDOW_BYTES) {
        backup.readNext();
      }
    }

    @Override
    public void onOver() {
      if (backup != null) {
        backup.close();
      }
    }
  }
}
