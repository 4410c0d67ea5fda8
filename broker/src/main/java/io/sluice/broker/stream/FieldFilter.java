package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import io.sluice.protocol.Limits;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Selects the entries whose first field of each name has one of the values given for it. */
public record FieldFilter(NavigableMap<Name, List<Name>> valuesByName) {
  public static final FieldFilter ALL = new FieldFilter(new TreeMap<>());

  private static final int NAME_BYTES = 96;

  /** Leaves the entry at any field. */
  public boolean matches(Entry entry) {
    for (Map.Entry<Name, List<Name>> wanted : valuesByName.entrySet()) {
      if (!entry.findField(wanted.getKey()) || !hasOneOf(wanted.getValue(), entry)) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasOneOf(List<Name> values, Entry entry) {
    for (Name value : values) {
      if (value.is(entry.bytes(), entry.valueOffset(), entry.valueLength())) {
        return true;
      }
    }
    return false;
  }

  int memoryBytes() {
    int bytes = 0;
    for (Map.Entry<Name, List<Name>> wanted : valuesByName.entrySet()) {
      bytes += NAME_BYTES + wanted.getKey().length();
      bytes += wanted.getValue().stream().mapToInt(value -> NAME_BYTES + value.length()).sum();
    }
    return bytes;
  }

  void writeTo(ByteWriter out) {
    out.writeVarint(valuesByName.size());
    valuesByName.forEach(
        (name, values) -> {
          name.writeTo(out);
          out.writeVarint(values.size());
          values.forEach(value -> value.writeTo(out));
        });
  }

  static FieldFilter readFrom(ByteReader in) {
    NavigableMap<Name, List<Name>> valuesByName = new TreeMap<>();
    for (int names = in.readInt(Limits.MAX_FILTER_HEADERS); names > 0; names--) {
      Name name = Name.readFrom(in);
      Name[] values = new Name[in.readInt(Limits.MAX_FILTER_HEADERS)];
      Arrays.setAll(values, index -> Name.readFrom(in));
      valuesByName.put(name, List.of(values));
    }
    return new FieldFilter(valuesByName);
  }
}
