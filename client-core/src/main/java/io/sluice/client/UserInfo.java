package io.sluice.client;

import io.sluice.v1.User;
import java.util.List;

/**
 * Someone who may log in.
 *
 * @param grants by right, and then by pattern
 * @param hasPassword false for a user who can log in by client certificate alone
 */
public record UserInfo(String name, List<Grant> grants, boolean hasPassword) {
  static UserInfo fromWire(User user) {
    return new UserInfo(
        user.getName(),
        user.getGrantsList().stream().map(Grant::fromWire).toList(),
        user.getHasPassword());
  }
}
