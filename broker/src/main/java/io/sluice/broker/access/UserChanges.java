package io.sluice.broker.access;

import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.BrokerState;
import io.sluice.broker.topic.Budget;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.user.Grant;
import io.sluice.broker.user.PasswordHash;
import io.sluice.broker.user.Right;
import io.sluice.broker.user.User;
import io.sluice.broker.user.Users;
import java.util.List;
import java.util.regex.Pattern;

/** The rules for changing users. Each method checks everything before it changes anything. */
public final class UserChanges {
  public static final String FIRST_ADMIN = "admin";

  static final int MAX_NAME_CHARS = 128;

  private static final int MAX_USERS = 10_000;
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._@-]{1," + MAX_NAME_CHARS + "}");

  private final Users users;
  private final Budget budget;

  public UserChanges(BrokerState state) {
    this.users = state.users();
    this.budget = state.budget();
  }

  public User get(String name) {
    User user = users.get(checkName(name));
    if (user == null) {
      throw new BrokerException(ErrorCode.USER_NOT_FOUND, "There is no user '%s'.".formatted(name));
    }
    return user;
  }

  /** Returns a user with no password or grant, under a name that is free. */
  public User blank(String name) {
    if (users.get(checkName(name)) != null) {
      throw new BrokerException(ErrorCode.USER_EXISTS, "User '%s' already exists.".formatted(name));
    }
    if (users.all().size() >= MAX_USERS) {
      throw BrokerException.invalid(
          "The broker has %d users, which is the most.".formatted(MAX_USERS));
    }
    return new User(name, null, List.of());
  }

  public void put(User user) {
    if (user.grants().size() > User.MAX_GRANTS) {
      throw BrokerException.invalid(
          "A user may have %d grants. Use a '*' to cover several topics."
              .formatted(User.MAX_GRANTS));
    }
    if (!user.hasEverywhere(Right.ADMIN)) {
      requireAnotherAdmin(user.name());
    }
    User old = users.get(user.name());
    // A full broker still takes a new password, and the loss of a grant.
    if (old == null || user.memoryBytes() > old.memoryBytes()) {
      budget.admitGroups(user.memoryBytes() - (old == null ? 0 : old.memoryBytes()));
    }
    users.put(user);
  }

  public void delete(String name) {
    requireAnotherAdmin(get(name).name());
    users.remove(name);
  }

  /** For whoever starts the broker, and so is never refused. */
  public void resetFirstAdmin(PasswordHash password) {
    users.put(new User(FIRST_ADMIN, password, List.of(Grant.EVERYTHING)));
  }

  private void requireAnotherAdmin(String name) {
    if (users.all().values().stream()
        .noneMatch(other -> !other.name().equals(name) && other.hasEverywhere(Right.ADMIN))) {
      throw new BrokerException(
          ErrorCode.CONFLICT,
          users.isEmpty()
              ? "The first user needs the admin right on '*', or nobody could add another."
              : "User '%s' is the last with the admin right on '*'. Give it to another first."
                  .formatted(name));
    }
  }

  /** The name is not quoted, in case it is a password. */
  private static String checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw BrokerException.invalid(
          "A user's name must be 1 to %d ASCII letters, digits and characters of '._-@'."
              .formatted(MAX_NAME_CHARS));
    }
    return name;
  }
}
