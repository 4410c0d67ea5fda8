package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.MessageLite;
import io.sluice.broker.access.Access;
import io.sluice.broker.access.Logins;
import io.sluice.broker.access.UserChanges;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.user.Grant;
import io.sluice.broker.user.PasswordHash;
import io.sluice.broker.user.Right;
import io.sluice.broker.user.User;
import io.sluice.broker.user.Users;
import io.sluice.v1.DeleteUserRequest;
import io.sluice.v1.DeleteUserResponse;
import io.sluice.v1.ListUsersRequest;
import io.sluice.v1.ListUsersResponse;
import io.sluice.v1.SetUserRequest;
import io.sluice.v1.UserProto;
import io.sluice.v1.WhoAmIRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The methods of {@code sluice.v1.Users}. */
final class UserService {
  static final ServiceDescriptor DESCRIPTOR = UserProto.getDescriptor().findServiceByName("Users");

  private final Engine engine;
  private final Logins logins;
  private final Users users;
  private final UserChanges changes;

  UserService(Engine engine, Logins logins) {
    this.engine = engine;
    this.logins = logins;
    this.users = engine.state().users();
    this.changes = new UserChanges(engine.state());
  }

  void bind(Methods.Factory methods) {
    methods
        .of(DESCRIPTOR)
        .call("SetUser", SetCall::new)
        .call("DeleteUser", DeleteCall::new)
        .checking("ListUsers", ListUsersRequest.parser(), this::list)
        .checking(
            "WhoAmI", WhoAmIRequest.parser(), (access, request) -> toWire(access.login().user()));
  }

  private ListUsersResponse list(Access access, ListUsersRequest request) {
    access.requireEverywhere(Right.ADMIN);
    int pageSize = Fields.pageSize("page_size", request.getPageSize());
    ListUsersResponse.Builder response = ListUsersResponse.newBuilder();
    ByteString next =
        Pages.visit(
            users.all().tailMap(request.getPageToken().toStringUtf8(), true).keySet().stream()
                .limit(pageSize + 1L)
                .map(Name::of)
                .toList(),
            pageSize,
            name -> {
              io.sluice.v1.User user = toWire(changes.get(name.toString()));
              response.addUsers(user);
              return user;
            });
    return response.setNextPageToken(next).build();
  }

  /** The answer comes first, since the change may revoke the caller's own login. */
  private void answer(Call call, MessageLite reply, String changedUser) {
    call.answer(reply.toByteArray());
    logins.userChanged(changedUser);
  }

  private final class SetCall extends UnaryCall {
    SetCall(Call call) {
      super(UserService.this.engine, call);
    }

    @Override
    void handle(ByteBuffer received) throws IOException {
      call.access().requireEverywhere(Right.ADMIN);
      SetUserRequest request = SetUserRequest.parseFrom(received);
      if (request.hasPassword()) {
        logins
            .hash(request.getPassword())
            .onComplete(
                hashed -> call.run(() -> set(request, Objects.requireNonNull(hashed.result()))));
      } else {
        set(request, null);
      }
    }

    private void set(SetUserRequest request, @Nullable PasswordHash newPassword) {
      String name = request.getName();
      User old = request.getCreate() ? changes.blank(name) : changes.get(name);
      boolean keepsPassword = newPassword == null && !request.getNoPassword();
      if (keepsPassword && request.getCreate()) {
        throw BrokerException.invalid(
            "A new user needs a password, or no_password to log in by certificate.");
      }
      User user =
          new User(name, keepsPassword ? old.password() : newPassword, grantsAfter(request, old));
      changes.put(user);
      answer(call, toWire(user), name);
    }
  }

  private final class DeleteCall extends UnaryCall {
    DeleteCall(Call call) {
      super(UserService.this.engine, call);
    }

    @Override
    void handle(ByteBuffer received) throws IOException {
      call.access().requireEverywhere(Right.ADMIN);
      String name = DeleteUserRequest.parseFrom(received).getName();
      changes.delete(name);
      answer(call, DeleteUserResponse.getDefaultInstance(), name);
    }
  }

  private static Set<Grant> grantsAfter(SetUserRequest request, User old) {
    Fields.atMost(
        "The number of grants",
        Math.max(request.getGrantCount(), request.getRevokeCount()),
        User.MAX_GRANTS);
    Set<Grant> grants = new HashSet<>(old.grants());
    for (Grant revoked :
        request.getRevokeList().stream().map(UserService::fromWire).distinct().toList()) {
      // Ignoring it would leave the operator believing that access had been taken away.
      if (!grants.remove(revoked)) {
        throw BrokerException.invalid(
            "User '%s' has no grant of %s on '%s'. Name a grant just as it was given."
                .formatted(old.name(), revoked.right(), revoked.pattern()));
      }
    }
    if (request.getRevokeAll()) {
      grants.clear();
    }
    request.getGrantList().forEach(grant -> grants.add(fromWire(grant)));
    return grants;
  }

  private static Grant fromWire(io.sluice.v1.Grant grant) {
    Right right =
        Arrays.stream(Right.values())
            .filter(each -> toWire(each) == grant.getRight())
            .findFirst()
            .orElseThrow(() -> BrokerException.invalid("Each grant needs a right."));
    return new Grant(right, Fields.topic(grant.getPattern()));
  }

  private static io.sluice.v1.Right toWire(Right right) {
    return io.sluice.v1.Right.valueOf("RIGHT_" + right.name());
  }

  private static io.sluice.v1.User toWire(User user) {
    io.sluice.v1.User.Builder wire =
        io.sluice.v1.User.newBuilder().setName(user.name()).setHasPassword(user.password() != null);
    for (Grant grant : user.grants()) {
      // Unescaped, so that it can be sent back to be revoked.
      wire.addGrantsBuilder()
          .setRight(toWire(grant.right()))
          .setPatternBytes(Fields.bytes(grant.pattern()));
    }
    return wire.build();
  }
}
