package io.sluice.client;

import io.sluice.v1.SetUserRequest;

/**
 * What to change in a user, or what a new one has. Each method returns a changed copy. Revocations
 * take effect before grants.
 */
public final class UserChange {
  /** Changes nothing. */
  public static final UserChange NONE = new UserChange(SetUserRequest.getDefaultInstance());

  final SetUserRequest wire;

  private UserChange(SetUserRequest wire) {
    this.wire = wire;
  }

  /** Sets a password of 8 to 1,024 bytes. The broker keeps only a salted hash. */
  public UserChange withPassword(String password) {
    return new UserChange(wire.toBuilder().setPassword(password).build());
  }

  /** Leaves the user with no password, to log in by client certificate. */
  public UserChange withNoPassword() {
    return new UserChange(wire.toBuilder().setNoPassword(true).build());
  }

  public UserChange grant(Grant grant) {
    return new UserChange(wire.toBuilder().addGrant(grant.toWire()).build());
  }

  /** Takes a grant away, just as it was given. One that the user lacks fails the whole change. */
  public UserChange revoke(Grant grant) {
    return new UserChange(wire.toBuilder().addRevoke(grant.toWire()).build());
  }

  /** Takes away every grant but those that this change gives. */
  public UserChange revokeAll() {
    return new UserChange(wire.toBuilder().setRevokeAll(true).build());
  }
}
