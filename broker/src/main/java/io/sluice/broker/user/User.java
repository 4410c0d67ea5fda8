package io.sluice.broker.user;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Someone who may log in, with their grants. It never changes, but is replaced. */
public final class User {
  public static final int MAX_GRANTS = 1000;

  private static final int NO_PASSWORD = 0;
  private static final int PBKDF2_SHA256 = 1;

  /** With its hash, its empty sets, and what is kept for it once it has logged in. */
  private static final int OBJECT_BYTES = 1536;

  /** With its place in each right's set, which may hold a copy of the pattern. */
  private static final int GRANT_BYTES = 256;

  private final String name;
  private final @Nullable PasswordHash password;
  private final List<Grant> grants;
  private final Map<Right, TopicSet> topics = new EnumMap<>(Right.class);

  /**
   * @param password null if only a client certificate can log the user in
   */
  public User(String name, @Nullable PasswordHash password, Collection<Grant> grants) {
    this.name = name;
    this.password = password;
    this.grants = List.copyOf(new TreeSet<>(grants));
    for (Right right : Right.values()) {
      TopicSet set = new TopicSet();
      grants.stream()
          .filter(grant -> grant.right().includes(right))
          .forEach(grant -> set.add(grant.pattern()));
      topics.put(right, set);
    }
  }

  public static User readFrom(ByteReader in) {
    String name = Name.readFrom(in).toString();
    PasswordHash password =
        in.readInt(PBKDF2_SHA256) == NO_PASSWORD ? null : PasswordHash.readFrom(in);
    List<Grant> grants = new ArrayList<>();
    for (int left = in.readInt(MAX_GRANTS); left > 0; left--) {
      grants.add(new Grant(Right.withCode(in.readByte()), Name.readFrom(in)));
    }
    return new User(name, password, grants);
  }

  public void writeTo(ByteWriter out) {
    Name.of(name).writeTo(out);
    out.writeVarint(password == null ? NO_PASSWORD : PBKDF2_SHA256);
    if (password != null) {
      password.writeTo(out);
    }
    out.writeVarint(grants.size());
    for (Grant grant : grants) {
      out.writeByte(grant.right().code);
      grant.pattern().writeTo(out);
    }
  }

  public String name() {
    return name;
  }

  public @Nullable PasswordHash password() {
    return password;
  }

  /** Returns them in order, each once. */
  public List<Grant> grants() {
    return grants;
  }

  public boolean has(Right right, Name topic) {
    return topicsWith(right).contains(topic);
  }

  public boolean hasEverywhere(Right right) {
    return topicsWith(right).isEverything();
  }

  private TopicSet topicsWith(Right right) {
    return Objects.requireNonNull(topics.get(right));
  }

  public long memoryBytes() {
    return OBJECT_BYTES
        + grants.stream().mapToLong(grant -> GRANT_BYTES + 5L * grant.pattern().length()).sum();
  }
}
