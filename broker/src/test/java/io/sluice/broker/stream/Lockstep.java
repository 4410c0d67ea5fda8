package io.sluice.broker.stream;

import io.sluice.broker.stream.StreamOperations.Outcome;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes each call on the core and on an authority, and fails when their answers differ. */
final class Lockstep implements InvocationHandler {
  private static final int CALLS_SHOWN = 8;
  private static final int CHARS_SHOWN = 400;

  private final CoreStream core;
  private final StreamOperations authority;
  private final Deque<Supplier<String>> recentCalls = new ArrayDeque<>();

  Lockstep(CoreStream core, StreamOperations authority) {
    this.core = core;
    this.authority = authority;
  }

  /** Hands both streams, as one, to a scenario, and adds the last calls to any failure. */
  <T extends StreamOperations> void run(Class<T> type, Consumer<T> scenario) {
    try {
      scenario.accept(
          type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this)));
    } catch (RuntimeException | AssertionError e) {
      StringBuilder message = new StringBuilder(e.toString()).append("\nafter");
      recentCalls.forEach(call -> message.append("\n  ").append(shorten(call.get())));
      throw new AssertionError(message.toString(), e);
    }
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (arguments != null) {
      recentCalls.addLast(() -> method.getName() + Arrays.toString(arguments));
      if (recentCalls.size() > CALLS_SHOWN) {
        recentCalls.removeFirst();
      }
    }
    try {
      Object actual = method.invoke(core, arguments);
      Object expected = method.invoke(authority, arguments);
      if (actual instanceof Outcome got && expected instanceof Outcome wanted) {
        requireEqual(got.reply(), wanted.reply());
        if (authority instanceof ExtendedOperations) {
          requireEqual(got.detail(), wanted.detail());
        }
      } else {
        requireEqual(actual, expected);
      }
      return actual;
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  /** Reports only the first row that differs, since a whole state runs to pages. */
  static void requireEqual(Object actual, Object expected) {
    if (Objects.equals(actual, expected)) {
      return;
    }
    if (actual instanceof List<?> got && expected instanceof List<?> wanted) {
      for (int i = 0; i < Math.min(got.size(), wanted.size()); i++) {
        if (got.get(i) instanceof List) {
          requireEqual(got.get(i), wanted.get(i));
        }
      }
    }
    throw new AssertionError("got " + shorten(actual) + " but expected " + shorten(expected));
  }

  private static String shorten(Object value) {
    String text = String.valueOf(value);
    return text.length() > CHARS_SHOWN ? text.substring(0, CHARS_SHOWN) + "..." : text;
  }
}
