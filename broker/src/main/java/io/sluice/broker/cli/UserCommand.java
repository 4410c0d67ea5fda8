package io.sluice.broker.cli;

import io.sluice.client.Grant;
import io.sluice.client.UserChange;
import io.sluice.client.UserInfo;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice user}. */
@Command(name = "user", description = "Manages who may log in, and what each may do.")
final class UserCommand {
  private static final Layout<Grant> GRANT =
      new Layout<Grant>()
          .jsonOnly("right", grant -> GrantOptions.nameOf(grant.right()))
          .jsonOnly("pattern", Grant::pattern);

  private static final Layout<UserInfo> USER =
      new Layout<UserInfo>()
          .column("USER", "user", UserInfo::name)
          .column("PASSWORD", "has_password", UserInfo::hasPassword)
          .column("GRANTS", "grants", user -> GRANT.ofAll(user.grants()))
          .shownAs(user -> user.grants().isEmpty() ? null : user.grants());

  @Command(
      name = "add",
      description = {
        "Creates a user. At a terminal it asks for the password, unless an option gives one.",
        "The first user needs --admin '*', and from then on every client must log in."
      })
  void add(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Parameters(paramLabel = "NAME", description = "Letters, digits and any of ._-@") String name,
      @Mixin GrantOptions grants,
      @Mixin NewPassword password) {
    UserChange user = password.addTo(grants.addTo(UserChange.NONE), name, true);
    output.show(layoutWith(password), server.ask(admin -> admin.users().create(name, user)));
  }

  @Command(
      name = "set",
      description =
          "Changes a user's password or grants, all at once. What is left out stays as it is.")
  void set(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Parameters(paramLabel = "NAME", description = "The user.") String name,
      @Mixin GrantOptions grants,
      @Option(
              names = "--revoke",
              paramLabel = "RIGHT:PATTERN",
              description =
                  "Takes away a grant, written as 'user show' has it. Repeat it for more.")
          @Nullable List<String> revoked,
      @Option(
              names = "--revoke-all",
              description = "Takes away every grant but those that are given now.")
          boolean revokeAll,
      @Mixin NewPassword password) {
    if (!grants.anyGiven() && revoked == null && !revokeAll && !password.anyGiven()) {
      throw new IllegalArgumentException(
          "Give a grant such as --consume PATTERN, --revoke RIGHT:PATTERN, or a password option such as --ask-password.");
    }
    Main.refuseBoth(revoked != null, "--revoke", revokeAll, "--revoke-all");
    UserChange rights = grants.addTo(revokeAll ? UserChange.NONE.revokeAll() : UserChange.NONE);
    for (String grant : Objects.requireNonNullElse(revoked, List.<String>of())) {
      rights = rights.revoke(GrantOptions.parse("--revoke", grant));
    }
    UserChange change = password.addTo(rights, name, false);
    output.show(layoutWith(password), server.ask(admin -> admin.users().change(name, change)));
  }

  @Command(name = "list", description = "Lists the users and their grants.")
  void list(@Mixin ServerOption server, @Mixin OutputOption output) {
    output.list(USER, server.ask(admin -> admin.users().list()));
  }

  @Command(name = "show", description = "Shows a user's grants.")
  void show(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Parameters(paramLabel = "NAME", description = "The user.") String name) {
    output.show(
        USER,
        server.ask(admin -> admin.users().list()).stream()
            .filter(user -> user.name().equals(name))
            .findFirst()
            .orElseThrow(() -> Failure.of(Exit.NOT_FOUND, "There is no user '" + name + "'.")));
  }

  @Command(name = "delete", description = "Deletes a user, and ends their connections.")
  void delete(
      @Mixin ServerOption server,
      @Parameters(paramLabel = "NAME", description = "The user.") String name) {
    server.ask(admin -> admin.users().delete(name));
  }

  @Command(name = "whoami", description = "Shows whom the broker takes you for, and your grants.")
  void whoAmI(@Mixin ServerOption server, @Mixin OutputOption output) {
    UserInfo caller = server.ask(admin -> admin.users().whoAmI());
    output.show(USER, caller);
    if (caller.name().isEmpty()) {
      Main.note("The broker has no users, so whoever can reach it may do anything.");
    }
  }

  private static Layout<UserInfo> layoutWith(NewPassword password) {
    String generated = password.generated();
    return generated == null ? USER : USER.detail("password", user -> generated);
  }
}
