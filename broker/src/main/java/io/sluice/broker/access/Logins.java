package io.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.user.Grant;
import io.sluice.broker.user.PasswordHash;
import io.sluice.broker.user.User;
import io.sluice.broker.user.Users;
import io.sluice.protocol.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells who a client is.
 *
 * <p>A password is hashed slowly once. After that a keyed digest of it is enough, so that every
 * call can carry it. Any other password takes the slow way and is charged to its source, but only
 * once: a client that repeats an old password learns nothing, and locks nobody out. Confined to the
 * loop.
 */
public final class Logins {
  private static final Logger LOG = LoggerFactory.getLogger(Logins.class);
  private static final int KEY_BYTES = 32;
  private static final int MAX_KNOWN_WRONG = 4096;

  private final Users users;
  private final LongSupplier clockMs;
  private final HashQueue hashes;
  private final Login anyone = new Login(new User("", null, List.of(Grant.EVERYTHING)));
  private final Map<String, Login> byName = new HashMap<>();
  private final Allowance perUser = new Allowance(10, 5_000);
  private final Allowance perAddress = new Allowance(100, 1_000);

  /** By digest, so that all the clients of a service share one hash when the broker restarts. */
  private final Map<Name, Future<Login>> checking = new HashMap<>();

  /** The user that each wrong digest was tried for. */
  private final Map<Name, String> knownWrong = new LinkedHashMap<>();

  /** Made at the first password, since a secure random source is slow to start. */
  private byte @Nullable [] digestKey;

  private long failures;

  public Logins(Vertx vertx, Engine engine) {
    this(
        engine.state().users(),
        engine::nowMs,
        new HashQueue.OffLoop() {
          @Override
          public <T> Future<T> run(Callable<T> task) {
            return vertx.executeBlocking(task, false);
          }
        });
  }

  Logins(Users users, LongSupplier clockMs, HashQueue.OffLoop offLoop) {
    this.users = users;
    this.clockMs = clockMs;
    this.hashes = new HashQueue(offLoop);
  }

  public boolean areNeeded() {
    return !users.isEmpty();
  }

  public boolean isUser(String name) {
    return users.get(name) != null;
  }

  /** Counts the passwords that were wrong, or were refused unchecked. */
  public long failures() {
    return failures;
  }

  /** Returns who a client is that gives no password, or null if it must give one. */
  public @Nullable Login withoutPassword(Peer peer) {
    if (!areNeeded()) {
      return anyone;
    }
    User user = peer.commonName() == null ? null : users.get(peer.commonName());
    return user == null ? null : loginOf(user);
  }

  /** The future is complete at once unless a hash is needed. It fails with a refusal. */
  public Future<Login> withPassword(Peer peer, String name, String password) {
    if (!areNeeded()) {
      return Future.succeededFuture(anyone);
    }
    if (name.length() > UserChanges.MAX_NAME_CHARS
        || password.length() > Limits.MAX_PASSWORD_BYTES) {
      return counted(wrong());
    }
    long nowMs = clockMs.getAsLong();
    String source = peer.address() + " " + name;
    Name digest = digestOf(name, password);
    if (knownWrong.containsKey(digest)) {
      return counted(wrong());
    }
    // Not even the right one passes now, or guessing could go on at full speed.
    if (!perUser.hasAny(source, nowMs)) {
      return counted(tooMany());
    }
    Login login = byName.get(name);
    Name proof = login == null ? null : login.proof;
    if (login != null && digest.equals(proof)) {
      return Future.succeededFuture(login);
    }
    Future<Login> shared = checking.get(digest);
    if (shared != null) {
      return shared;
    }
    if (!perAddress.hasAny(peer.address(), nowMs) || hashes.isFull()) {
      if (proof != null) {
        perUser.spend(source, nowMs); // This refusal has shown the password to be wrong.
      }
      return counted(tooMany());
    }
    perUser.spend(source, nowMs);
    perAddress.spend(peer.address(), nowMs);
    return check(peer, name, password, digest)
        .onSuccess(
            right -> {
              perUser.refund(source);
              perAddress.refund(peer.address());
            });
  }

  private Future<Login> check(Peer peer, String name, String password, Name digest) {
    PasswordHash expected = passwordOf(name);
    Future<Login> verdict =
        hashes
            .submit(peer.address(), () -> Passwords.verify(password, expected))
            .andThen(done -> checking.remove(digest))
            .compose(
                right ->
                    Objects.equals(expected, passwordOf(name))
                        ? conclude(peer, name, digest, right)
                        : check(peer, name, password, digest));
    if (!verdict.isComplete()) {
      checking.put(digest, verdict);
    }
    return verdict;
  }

  private Future<Login> conclude(Peer peer, String name, Name digest, boolean right) {
    User user = users.get(name);
    if (right && user != null) {
      Login login = loginOf(user);
      login.proof = digest;
      return Future.succeededFuture(login);
    }
    // A name that is nobody's may be a password in the wrong field.
    LOG.warn(
        "A login from {} failed, as {}", peer.address(), user == null ? "an unknown user" : name);
    knownWrong.put(digest, name);
    if (knownWrong.size() > MAX_KNOWN_WRONG) {
      knownWrong.remove(knownWrong.keySet().iterator().next());
    }
    return counted(wrong());
  }

  /** Hashes a new password off the loop, or refuses it. */
  public Future<PasswordHash> hash(String password) {
    Passwords.check(password);
    if (hashes.isFull()) {
      throw new BrokerException(
          ErrorCode.OVERLOADED, "Too many passwords wait to be hashed. Retry after a pause.");
    }
    return hashes.submit("", () -> Passwords.hash(password));
  }

  /** Ends what a change to a user no longer allows. Call this in the operation that made it. */
  public void userChanged(String name) {
    knownWrong.values().removeIf(name::equals);
    if (!anyone.isRevoked()) {
      anyone.revoke();
    }
    Login login = byName.get(name);
    User user = users.get(name);
    if (login != null && (user == null || !login.widenTo(user))) {
      byName.remove(name);
      login.revoke();
    }
  }

  private Login loginOf(User user) {
    return byName.computeIfAbsent(user.name(), first -> new Login(user));
  }

  private @Nullable PasswordHash passwordOf(String name) {
    User user = users.get(name);
    return user == null ? null : user.password();
  }

  /** The key is secret, so comparing digests needs no constant time. */
  private Name digestOf(String name, String password) {
    if (digestKey == null) {
      digestKey = Passwords.random(KEY_BYTES);
    }
    try {
      MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
      sha256.update(digestKey);
      return Passwords.name(sha256.digest((name.length() + " " + name + password).getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private Future<Login> counted(BrokerException refusal) {
    failures++;
    return Future.failedFuture(refusal);
  }

  private static BrokerException wrong() {
    return new BrokerException(
        ErrorCode.UNAUTHENTICATED, "The user name or the password is wrong.");
  }

  private static BrokerException tooMany() {
    return new BrokerException(
        ErrorCode.TOO_MANY_LOGINS,
        "Too many logins have failed from this address. Retry in 5 seconds.");
  }
}
