package io.sluice.broker.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.util.JsonFormat;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.sluice.broker.testing.HttpSocket;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.SecuredFixture;
import io.sluice.client.Grant;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.grpc.health.v1.HealthProto;
import io.vertx.grpc.reflection.v1.ServerReflectionProto;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Tries every RPC, RESP command and HTTP route with each kind of user. They are found in the
 * protocol and in the running broker, so a new one fails here until it is in a table and guarded.
 */
class GuardWalkTest extends SecuredFixture {
  /** Who is asking. The data is in the topic "secret". */
  private enum Caller {
    STRANGER(null),
    OUTSIDER(Grant.admin("other*")),
    MONITOR(Grant.monitor("secret")),
    PUBLISHER(Grant.publish("secret")),
    CONSUMER(Grant.consume("secret")),
    OWNER(Grant.admin("secret*")),
    WATCHER(Grant.monitor("*")),
    ROOT(Grant.admin("*"));

    @SuppressWarnings("ImmutableEnumChecker")
    final Grant grant;

    Caller(Grant grant) {
      this.grant = grant;
    }
  }

  private static final Set<Caller> ANYONE = EnumSet.allOf(Caller.class);
  private static final Set<Caller> USERS = EnumSet.range(Caller.OUTSIDER, Caller.ROOT);
  private static final Set<Caller> MONITORS = EnumSet.range(Caller.MONITOR, Caller.ROOT);
  private static final Set<Caller> PUBLISHERS =
      EnumSet.of(Caller.PUBLISHER, Caller.OWNER, Caller.ROOT);
  private static final Set<Caller> CONSUMERS =
      EnumSet.of(Caller.CONSUMER, Caller.OWNER, Caller.ROOT);
  private static final Set<Caller> OWNERS = EnumSet.of(Caller.OWNER, Caller.ROOT);
  private static final Set<Caller> WATCHERS = EnumSet.of(Caller.WATCHER, Caller.ROOT);
  private static final Set<Caller> ROOT = EnumSet.of(Caller.ROOT);

  private static final Map<Set<Caller>, String> RPCS =
      Map.of(
          ANYONE, "Check,List,Watch",
          USERS, "ListTopics,WhoAmI,ServerReflectionInfo",
          MONITORS, "DescribeTopic,ListGroups,DescribeGroup",
          PUBLISHERS, "Publish,PublishStream",
          CONSUMERS, "Fetch,Subscribe,Ack,Nack,Extend,Claim,AutoClaim,Read,ListPending,CreateGroup",
          OWNERS,
              "Commit,CreateTopic,SetRetention,UpdateTopic,DeleteTopic,SetPolicy,SeekGroup,"
                  + "PauseGroup,Redrive,DeleteGroup,DescribeCopy,ReadCopy,ChangeCopy",
          ROOT, "TakeBackup,SetUser,ListUsers,DeleteUser");

  /** K is the topic's key. */
  private static final Map<Set<Caller>, String> COMMANDS =
      Map.of(
          ANYONE, "auth x y z,hello 9,quit,reset",
          USERS,
              "client id,client setname a,client getname,client setinfo lib-name a,client info,"
                  + "config get *,select 0,ping,echo a,info,scan 0,keys *,time,wait 0 0,"
                  + "latency latest,module list,command,command count,command list,command info,"
                  + "command docs,command getkeys xlen a,multi,exec,discard,unwatch,client help,"
                  + "command help,config help,latency help,memory help,module help,xgroup help,"
                  + "xinfo help",
          MONITORS,
              "exists K,type K,xlen K,memory usage K,xinfo groups K,xinfo consumers K g,watch K,"
                  + "ttl K,pttl K,expiretime K,pexpiretime K",
          PUBLISHERS, "xadd K * f v,xadd K nomkstream * maxlen 0",
          CONSUMERS,
              "xack K g 1-1,xnack K g fail ids 1 1-1,xclaim K g c 0 1-1,xautoclaim K g c 0 0,"
                  + "xgroup create K h 0,xgroup createconsumer K g d,xgroup delconsumer K g c,"
                  + "xpending K g,xrange K - +,xrevrange K + -,xinfo stream K,xread streams K 0,"
                  + "xread count 1 streams K 0,xreadgroup group streams streams streams K >",
          OWNERS,
              "xadd K 18446744073709551615-1 f v,xadd K 9223372036854775808-* f v,"
                  + "xadd K maxlen 0 * f v,xadd K nomkstream minid 9 * f v,xtrim K maxlen 0,xdel K 1-1,"
                  + "xdelex K ids 1 1-1,xackdel K g ids 1 1-1,persist K,expire K 9,pexpire K 9,"
                  + "expireat K 9,pexpireat K 9,xgroup setid K g 0,xgroup destroy K g,del K,"
                  + "unlink K,rename K secret2,renamenx K secret2,copy K secret2,xsetid K 9-9,"
                  + "xcfgset K idmp-maxsize 5,xidmprecord K p t 1-1",
          WATCHERS, "dbsize",
          ROOT,
              "flushdb,flushall,config set stream-node-max-entries 5,client list,client kill id 999999,"
                  + "client unblock 999999,del other K,unlink other K,rename K other,rename other K,"
                  + "renamenx other K,copy K other,copy other K replace,xread streams other K 0 0");

  private final SoftAssertions softly = new SoftAssertions();

  /** Tells whether a caller was let through, and fails if what it got back shows too much. */
  @FunctionalInterface
  private interface Attempt {
    boolean passes(String what, Caller caller);
  }

  @BeforeEach
  void addData() {
    addUser("user");
    RespSocket redis = respAs("admin");
    redis.call("XADD secret 1-1 value classified");
    redis.call("XADD secret 2-1 value classified");
    redis.call("XGROUP CREATE secret g 0");
    redis.call("XREADGROUP GROUP g c COUNT 1 STREAMS secret >");
  }

  /** First all that must be refused, which must change nothing, and then all that must not be. */
  private void walk(Map<String, Set<Caller>> table, Attempt attempt) {
    RespSocket redis = respAs("admin");
    Supplier<String> state =
        () ->
            redis.call("KEYS *")
                + redis.call("XINFO STREAM secret FULL")
                + redis.call("PEXPIRETIME secret")
                + admin.users().list().join().size()
                + admin.describeTopic("secret").join();
    String before = state.get();
    for (boolean allowed : List.of(false, true)) {
      for (Caller caller : Caller.values()) {
        if (caller.grant != null) {
          regrant("user", caller.grant);
        }
        table.forEach(
            (what, callers) -> {
              if (callers.contains(caller) == allowed) {
                softly
                    .assertThat(attempt.passes(what, caller))
                    .as("%s by %s", what, caller)
                    .isEqualTo(allowed);
              }
            });
      }
      if (!allowed) {
        softly.assertThat(state.get()).isEqualTo(before);
      }
    }
    softly.assertAll();
  }

  private void checkShowsNoMore(String reply, String what, Caller caller) {
    if (!CONSUMERS.contains(caller)) {
      softly
          .assertThat(reply)
          .as("%s by %s", what, caller)
          .doesNotContain("classified", "Y2xhc3NpZmllZA");
    }
    if (!MONITORS.contains(caller)) {
      softly.assertThat(reply).as("%s by %s", what, caller).doesNotContain("secret", "db0");
    }
  }

  private static Map<String, Set<Caller>> rowsOf(Map<Set<Caller>, String> table) {
    Map<String, Set<Caller>> rows = new TreeMap<>();
    table.forEach(
        (callers, list) -> List.of(list.split(",")).forEach(row -> rows.put(row.strip(), callers)));
    return rows;
  }

  @Test
  void everyRespCommand() {
    Map<String, Set<Caller>> table = rowsOf(COMMANDS);
    List<String> names =
        Pattern.compile("[a-z|_-]+")
            .matcher(respAs("admin").call("COMMAND LIST"))
            .results()
            .map(MatchResult::group)
            .toList();
    assertThat(names).hasSizeGreaterThan(90);
    for (String name : names) {
      String words = name.replace('|', ' ') + " ";
      softly.assertThat(table.keySet()).as(name).anyMatch(row -> (row + " ").startsWith(words));
    }
    walk(
        table,
        (command, caller) -> {
          try (RespSocket redis = broker.resp()) {
            if (caller != Caller.STRANGER) {
              redis.callWith("AUTH", "user", PASSWORD);
            }
            String line = command.replace("K", "secret");
            String reply = redis.call(line);
            boolean refused = reply.startsWith("-NOAUTH") || reply.startsWith("-NOPERM");
            if (!refused) {
              checkShowsNoMore(reply, command, caller);
            } else if (caller != Caller.STRANGER && !line.startsWith("watch")) {
              redis.call("MULTI");
              softly.assertThat(redis.call(line)).as(line).startsWith("-NOPERM");
              softly.assertThat(redis.call("EXEC")).as(line).startsWith("-EXECABORT");
            }
            return !refused;
          }
        });
  }

  @Test
  void everyRpc() {
    Map<String, MethodDescriptor> methods = methods();
    Map<String, Set<Caller>> table = rowsOf(RPCS);
    assertThat(table.keySet()).containsExactlyInAnyOrderElementsOf(methods.keySet());
    Vertx vertx = Vertx.vertx();
    closeLater(() -> vertx.close().await());
    HttpClient client =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false));
    Context context = vertx.getOrCreateContext();
    walk(
        table,
        (name, caller) -> {
          Promise<String> reply = Promise.promise();
          context.runOnContext(
              ignored -> call(client, methods.get(name), caller).onComplete(reply));
          String text = reply.future().await();
          boolean refused = text.matches("(?s)status (7|16)\\b.*|.*lacks the \\w+ right.*");
          softly.assertThat(text).as(name).doesNotStartWith("status 12");
          if (!refused) {
            checkShowsNoMore(text, name, caller);
          }
          return !refused;
        });
  }

  /** Yields a call's status if it has failed at once, and else the first bytes of its reply. */
  private Future<String> call(HttpClient client, MethodDescriptor method, Caller caller) {
    byte[] request = requestOf(method.getInputType()).toByteArray();
    String path = "/" + method.getService().getFullName() + "/" + method.getName();
    return client
        .request(HttpMethod.POST, broker.ports().grpc(), "127.0.0.1", path)
        .compose(
            call -> {
              if (caller != Caller.STRANGER) {
                call.putHeader("authorization", basic("user", PASSWORD));
              }
              return call.putHeader("content-type", "application/grpc")
                  .setChunked(true)
                  .send(
                      Buffer.buffer()
                          .appendByte((byte) 0)
                          .appendInt(request.length)
                          .appendBytes(request));
            })
        .compose(
            response -> {
              Promise<String> first = Promise.promise();
              response.exceptionHandler(first::tryFail);
              response.handler(bytes -> first.tryComplete(bytes.toString(ISO_8859_1)));
              response.endHandler(
                  end ->
                      first.tryComplete(
                          "status "
                              + Objects.requireNonNullElse(
                                  response.getHeader("grpc-status"),
                                  response.getTrailer("grpc-status"))));
              return first.future();
            });
  }

  @Test
  void everyHttpRoute() {
    Map<String, MethodDescriptor> methods = methods();
    Map<String, Set<Caller>> rpcs = rowsOf(RPCS);
    Map<String, Set<Caller>> pages =
        Map.of(
            "GET /",
            ANYONE,
            "GET /health",
            ANYONE,
            "GET /ready",
            ANYONE,
            "GET /api",
            USERS,
            "GET /metrics",
            WATCHERS);
    int port = broker.ports().http();
    Map<String, Set<Caller>> table = new TreeMap<>();
    for (String route :
        HttpSocket.ask(port, "GET /api", "", "Authorization: " + basic("admin", PASSWORD))
            .body()
            .lines()
            .toList()) {
      boolean isFile = route.matches("GET /console/[\\w/-]+\\.(js|css|svg)");
      table.put(
          route,
          isFile
              ? ANYONE
              : route.startsWith("POST /api/") ? rpcs.get(lastWord(route)) : pages.get(route));
    }
    assertThat(table).hasSizeGreaterThan(20).doesNotContainValue(null);
    walk(
        table,
        (route, caller) -> {
          String body =
              route.startsWith("POST")
                  ? json(requestOf(methods.get(lastWord(route)).getInputType()))
                  : "";
          String login =
              caller == Caller.STRANGER
                  ? "Accept: */*"
                  : "Authorization: " + basic("user", PASSWORD);
          HttpSocket.Reply reply = HttpSocket.ask(port, route, body, login);
          boolean refused = reply.status() == (caller == Caller.STRANGER ? 401 : 403);
          if (!refused && !route.startsWith("GET /console/")) {
            checkShowsNoMore(reply.body(), route, caller);
          }
          return !refused;
        });
  }

  private static String lastWord(String route) {
    return route.substring(route.lastIndexOf('/') + 1);
  }

  private static String json(DynamicMessage request) {
    try {
      return JsonFormat.printer().print(request);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, MethodDescriptor> methods() {
    Stream<FileDescriptor> own =
        new ClassFileImporter()
            .importPackages("io.sluice.v1").stream()
                .filter(type -> type.getSimpleName().endsWith("Proto"))
                .map(GuardWalkTest::fileOf);
    return Stream.concat(
            own, Stream.of(HealthProto.getDescriptor(), ServerReflectionProto.getDescriptor()))
        .flatMap(file -> file.getServices().stream())
        .flatMap(service -> service.getMethods().stream())
        .collect(Collectors.toMap(MethodDescriptor::getName, method -> method));
  }

  private static FileDescriptor fileOf(JavaClass type) {
    try {
      return (FileDescriptor) type.reflect().getMethod("getDescriptor").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Fills in the names, at any depth, and one message to publish. */
  private static DynamicMessage requestOf(Descriptor type) {
    Map<String, String> names =
        Map.of("topic", "secret", "group", "g", "consumer", "c", "name", "nobody");
    DynamicMessage.Builder request = DynamicMessage.newBuilder(type);
    for (FieldDescriptor field : type.getFields()) {
      String name = names.get(field.getName());
      boolean isMessage = field.getType() == FieldDescriptor.Type.MESSAGE;
      Object value = null;
      if (isMessage
          && (field.getName().equals("messages")
              || field.getMessageType().findFieldByName("topic") != null)) {
        value = requestOf(field.getMessageType());
      } else if (name != null && !isMessage) {
        value =
            field.getType() == FieldDescriptor.Type.BYTES ? ByteString.copyFromUtf8(name) : name;
      }
      if (value != null) {
        request.setField(field, field.isRepeated() ? List.of(value) : value);
      }
    }
    return request.build();
  }
}
