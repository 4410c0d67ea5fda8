package io.sluice.broker.parity;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/**
 * The shapes of the commands, each after its weight. {@code [a]} is optional, {@code {a|b}} is a
 * choice, and a word with a question mark is for {@link Arguments} to fill.
 */
final class Forms {
  private static final String REFERENCES = "{KEEPREF|DELREF|ACKED}";
  private static final String TRIM =
      "{MAXLEN [=] Length?|MINID [=] Old?|MAXLEN ~ Length? [LIMIT Count?]|MINID ~ Old? [LIMIT Count?]}";
  private static final String IDS = "IDS {1 Held?|2 Held? Id?|3 Id? Held? Held?}";

  private static final String TABLE =
      """
      130 XADD Key? Next? Field? Value? [Field? Value?]
      20 XADD Key? * Field? Value?
      8 XADD Key? [NOMKSTREAM] {Id?|Next?} Field? Value?
      16 XADD Key? [NOMKSTREAM] [$references] $trim Next? Field? Value?
      24 XADD Key? {IDMP Producer? Token?|IDMPAUTO Producer?} * Field? Value? [Field? Value?]
      4 XADD Key? [NOMKSTREAM] {IDMP Producer? Token?|IDMPAUTO Producer?} [$trim] [$references] {*|*|Next?} f v
      5 XCFGSET Key? [IDMP-DURATION {100|1000|86400|86401|0}] [IDMP-MAXSIZE {1|2|3|100|10000|10001|0}]
      8 XIDMPRECORD Key? Producer? Token? Id?
      16 XTRIM Key? $trim [$references]
      2 XTRIM Key? [$references] [LIMIT Count?] $trim [$trim]
      6 XLEN Key?
      12 XDEL Key? Id? [Held?]
      12 XDELEX Key? {[$references] $ids|$ids $references}
      14 XRANGE Key? {-|Bound?} {+|Bound?} [COUNT Count?]
      14 XREVRANGE Key? {+|Bound?} {-|Bound?} [COUNT Count?]
      14 XREAD [COUNT Count?] STREAMS {Key? From?|Key? Key? From? From?}
      2 XREAD BLOCK {1|1|0} [COUNT Count?] STREAMS {Key? From?|Key? Key? From? From?}
      50 XREADGROUP GROUP Group? Consumer? {COUNT Count?|COUNT 2|} {|||NOACK} STREAMS Key? >
      22 XREADGROUP [COUNT Count?] [NOACK] GROUP Group? Consumer? STREAMS {Key? Since?|Key? Key? Since? Since?}
      22 XREADGROUP GROUP Group? Consumer? [COUNT Count?] CLAIM MinIdle? {||NOACK} STREAMS {Key? >|Key? Since?|Key? Key? > Since?}
      2 XREADGROUP GROUP Group? Consumer? BLOCK {1|1|0} [CLAIM MinIdle?] STREAMS {Key? Since?|Key? Key? > Since?}
      18 XACK Key? Group? Held? [Id?] [Held?]
      16 XACKDEL Key? Group? {[$references] $ids|$ids $references}
      22 XNACK Key? Group? {SILENT|FAIL|FATAL} $ids {||RETRYCOUNT Count?} [FORCE]
      2 XNACK Key? Group? FAIL [FORCE] [RETRYCOUNT Count?] $ids
      10 XPENDING Key? Group?
      20 XPENDING Key? Group? [IDLE MinIdle?] {-|-|Bound?} {+|+|Bound?} Count? [Consumer?]
      32 XCLAIM Key? Group? Consumer? MinIdle? Held? [Id?] [{IDLE Idle?|TIME Time?}] {||RETRYCOUNT Count?} [FORCE] [JUSTID] {|||LASTID Id?}
      20 XAUTOCLAIM Key? Group? Consumer? MinIdle? {0|Bound?} [COUNT Count?] [JUSTID]
      28 XGROUP CREATE Key? Group? {0|0|$|Id?} [MKSTREAM] {||ENTRIESREAD Read?}
      8 XGROUP SETID Key? Group? {0|$|Id?|Bound?} [ENTRIESREAD Read?]
      2 XGROUP DESTROY Key? Group?
      4 XGROUP CREATECONSUMER Key? Group? Consumer?
      4 XGROUP DELCONSUMER Key? Group? Consumer?
      10 XINFO STREAM Key?
      14 XINFO STREAM Key? FULL [COUNT Count?]
      14 XINFO GROUPS Key?
      8 XINFO CONSUMERS Key? Group?
      6 XSETID Key? {Id?|Next?} [ENTRIESADDED {Count?|40}] [MAXDELETEDID {Id?|0-1|0}]
      2 DEL {Key?|Spare?|Spare? Spare?|Spare?|}
      2 UNLINK {Key? Spare?|Spare?|Spare?|Spare?|}
      3 EXISTS Key? [Spare?] [Key?]
      2 TYPE {Key?|Spare?}
      4 SCAN 0 [MATCH Glob?] COUNT 1000 [TYPE {stream|STREAM|string|other}]
      5 KEYS Glob?
      2 DBSIZE
      2 RENAME {Key?|Spare?|Spare?} {Key?|Spare?}
      2 RENAMENX {Key?|Spare?} {Key?|Spare?}
      6 COPY {Key?|Key?|Spare?} {Key?|Spare?} [DB Db?] [REPLACE]
      3 EXPIRE Key? Seconds? [Condition?] {|||Condition?}
      3 PEXPIRE Key? Millis? [Condition?]
      3 EXPIREAT Key? AtSeconds? [Condition?]
      3 PEXPIREAT Key? AtMillis? [Condition?] {|||Condition?}
      2 TTL {Key?|Spare?}
      2 PTTL {Key?|Spare?}
      2 EXPIRETIME {Key?|Spare?}
      2 PEXPIRETIME {Key?|Spare?}
      2 PERSIST Key?
      1 FLUSHDB {SYNC|ASYNC||NOW|NOW|NOW|NOW|SYNC ASYNC|x}
      1 FLUSHALL {SYNC|ASYNC||NOW|NOW|NOW|NOW|SYNC ASYNC|x}
      3 SELECT {0|0|0|0|Db?}
      2 PING [Value?]
      2 ECHO Value?
      1 RESET
      2 HELLO {|2|3|4|{2|3} [AUTH User? Value?] [SETNAME Label?]}
      2 AUTH [User?] Value?
      2 CLIENT SETNAME Label?
      2 CLIENT GETNAME
      2 CLIENT SETINFO {LIB-NAME|LIB-VER} Label?
      1 CONFIG GET {stream-node-max-entries|stream-node-max-bytes|stream-node-max-e*|no-such-setting|}
      1 CONFIG SET stream-node-max-bytes {0|4096|4kb|-1|x|}
      1 WAIT 0 {0|10|-1}
      2 WATCH Key? [Spare?]
      2 UNWATCH
      1 EXEC
      1 DISCARD
      1 NOSUCH [Value?] [Key?]
      """;

  private static final List<String> WEIGHTED = new ArrayList<>();

  static {
    for (String line : TABLE.lines().toList()) {
      String[] parts = line.split(" ", 2);
      String form =
          parts[1].replace("$references", REFERENCES).replace("$trim", TRIM).replace("$ids", IDS);
      WEIGHTED.addAll(Collections.nCopies(Integer.parseInt(parts[0]), form));
    }
  }

  private Forms() {}

  /** The commands that a long run must see both succeed and fail. */
  static Set<String> names() {
    Set<String> names = new TreeSet<>(Set.of("MULTI", "COMMAND GETKEYS"));
    WEIGHTED.forEach(form -> names.add(Command.supporting(0, form.split(" ", -1)).name()));
    names.remove("NOSUCH");
    return names;
  }

  static String draw(Random random) {
    return WEIGHTED.get(random.nextInt(WEIGHTED.size()));
  }

  /** Settles the choices, innermost first, and returns the words. */
  static List<String> expand(String form, Random random) {
    StringBuilder text = new StringBuilder(form);
    for (int open = text.length() - 1; open >= 0; open--) {
      char bracket = text.charAt(open);
      if (bracket == '[' || bracket == '{') {
        int close = text.indexOf(bracket == '[' ? "]" : "}", open);
        String[] choices =
            (text.substring(open + 1, close) + (bracket == '[' ? "|" : "")).split("\\|", -1);
        text.replace(open, close + 1, choices[random.nextInt(choices.length)]);
      }
    }
    List<String> words = new ArrayList<>(List.of(text.toString().split(" ", -1)));
    words.removeIf(String::isEmpty);
    return words;
  }
}
