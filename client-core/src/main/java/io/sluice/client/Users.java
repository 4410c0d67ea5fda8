package io.sluice.client;

import com.google.protobuf.MessageLite;
import io.sluice.client.Pages.Page;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Rpc;
import io.sluice.protocol.Limits;
import io.sluice.v1.DeleteUserRequest;
import io.sluice.v1.ListUsersRequest;
import io.sluice.v1.ListUsersResponse;
import io.sluice.v1.User;
import io.sluice.v1.WhoAmIRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Manages who may log in, and what each may do. {@link Admin#users} returns it. All but {@link
 * #whoAmI} need the admin right on {@code *}, and a change that would leave nobody with that right
 * fails with {@code CONFLICT}.
 */
public final class Users {
  private final Channel channel;

  Users(Channel channel) {
    this.channel = channel;
  }

  /**
   * Creates a user, who needs a password or {@link UserChange#withNoPassword}. From the first user
   * on, every client must log in.
   */
  public CompletableFuture<UserInfo> create(String name, UserChange user) {
    return userCall(Rpc.SET_USER, user.wire.toBuilder().setName(name).setCreate(true).build());
  }

  /** Changes a user, all at once or not at all. */
  public CompletableFuture<UserInfo> change(String name, UserChange change) {
    return userCall(Rpc.SET_USER, change.wire.toBuilder().setName(name).build());
  }

  /** Lists every user, in the order of their names. */
  public CompletableFuture<List<UserInfo>> list() {
    return Pages.all(
        token ->
            channel.call(
                Rpc.LIST_USERS,
                ListUsersRequest.newBuilder()
                    .setPageSize(Limits.MAX_PAGE_ITEMS)
                    .setPageToken(token)
                    .build(),
                reply -> {
                  ListUsersResponse page = ListUsersResponse.parseFrom(reply);
                  return new Page<>(
                      page.getUsersList().stream().map(UserInfo::fromWire).toList(),
                      page.getNextPageToken());
                }));
  }

  public CompletableFuture<Void> delete(String name) {
    return channel.call(Rpc.DELETE_USER, DeleteUserRequest.newBuilder().setName(name).build());
  }

  /** Describes the caller. On a broker with no users, its name is empty and it has every right. */
  public CompletableFuture<UserInfo> whoAmI() {
    return userCall(Rpc.WHO_AM_I, WhoAmIRequest.getDefaultInstance());
  }

  private CompletableFuture<UserInfo> userCall(Rpc rpc, MessageLite request) {
    return channel.call(rpc, request, reply -> UserInfo.fromWire(User.parseFrom(reply)));
  }
}
