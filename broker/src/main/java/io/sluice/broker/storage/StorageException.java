package io.sluice.broker.storage;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The data directory cannot be used. The message is one line, written for the operator. */
public final class StorageException extends IOException {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Damage damage;

  StorageException(String message) {
    this(message, null);
  }

  private StorageException(String message, @Nullable Damage damage) {
    super(message);
    this.damage = damage;
  }

  /** Returns the damage that this is about, or throws this if it is about anything else. */
  Damage damageOrThrow() throws StorageException {
    if (damage == null) {
      throw this;
    }
    return damage;
  }

  static StorageException damaged(Path file, long offset, String problem) {
    Damage damage = new Damage(file, offset, problem);
    return new StorageException(
        damage + ". Restore a backup, or see 'sluice check --help'.", damage);
  }
}
