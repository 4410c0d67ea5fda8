package io.sluice.broker.access;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.user.User;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A user whose clients have logged in. They all share it until the user loses a grant or a
 * password, when it is revoked and they must log in again. Confined to the loop.
 */
public final class Login {
  private final Set<Runnable> holders = new HashSet<>();
  private User user;
  private boolean revoked;

  /** A quick digest of the password, once that has passed the slow hash. */
  @Nullable Name proof;

  Login(User user) {
    this.user = user;
  }

  /** Its name is empty while the broker has no users. */
  public User user() {
    return user;
  }

  boolean isRevoked() {
    return revoked;
  }

  /** Has a connection or a call told, inside an operation, when it must end. */
  public void addHolder(Runnable onRevoked) {
    holders.add(onRevoked);
  }

  public void removeHolder(Runnable onRevoked) {
    holders.remove(onRevoked);
  }

  /** Takes on a change to the user, unless that takes something away. */
  boolean widenTo(User changed) {
    boolean widens =
        Objects.equals(changed.password(), user.password())
            && new HashSet<>(changed.grants()).containsAll(user.grants());
    if (widens) {
      user = changed;
    }
    return widens;
  }

  void revoke() {
    revoked = true;
    user = new User(user.name(), null, List.of());
    List.copyOf(holders).forEach(Runnable::run);
    holders.clear();
  }
}
