package io.sluice.broker.disk;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The entries of every directory: visible, durable, and the changes between. */
final class Namespace {
  private static final Inode ROOT = new Inode.Directory();

  private record Name(Inode directory, String text) {}

  /** A creation has no {@code from}, a deletion has no {@code to}, and a rename has both. */
  private record Change(Name from, Name to, Inode inode) {
    List<Name> names() {
      return from == null ? List.of(to) : to == null ? List.of(from) : List.of(from, to);
    }

    void applyTo(Map<Name, Inode> entries) {
      entries.remove(from);
      if (to != null) {
        entries.put(to, inode);
      }
    }
  }

  // Linked, because the order of identity hashes would differ from run to run.
  private final Map<Name, Inode> visible = new LinkedHashMap<>();
  private final Map<Name, Inode> durable = new LinkedHashMap<>();
  private final List<Unsynced<Change>> unsynced = new ArrayList<>();

  /** Returns null if nothing has that path. */
  Inode find(Path path) {
    Inode inode = ROOT;
    for (Path part : path.toAbsolutePath().normalize()) {
      inode = visible.get(new Name(inode, part.toString()));
    }
    return inode;
  }

  Inode get(Path path) throws NoSuchFileException {
    Inode inode = find(path);
    if (inode == null) {
      throw new NoSuchFileException(path.toString());
    }
    return inode;
  }

  List<Path> list(Path path) throws IOException {
    return children(path, directory(path)).toList();
  }

  Stream<Path> filesUnder(Path path) {
    Inode inode = find(path);
    return inode instanceof FileContents
        ? Stream.of(path)
        : children(path, inode).flatMap(this::filesUnder);
  }

  Stream<Inode> inodes() {
    return visible.values().stream();
  }

  void create(Path path, Inode inode) throws IOException {
    if (find(path) != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
    apply(new Change(null, name(path), inode));
  }

  void delete(Path path) throws IOException {
    Inode inode = get(path);
    if (inode instanceof Inode.Directory && !list(path).isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    }
    apply(new Change(name(path), null, inode));
  }

  void rename(Path from, Path to, boolean replace) throws IOException {
    Inode inode = get(from);
    Inode replaced = find(to);
    if (inode instanceof Inode.Directory || replaced instanceof Inode.Directory) {
      throw new UnsupportedOperationException("Only files can be moved or replaced.");
    }
    if (replaced != null && replaced != inode && !replace) {
      throw new FileAlreadyExistsException(to.toString());
    }
    apply(new Change(name(from), name(to), inode));
  }

  /** A rename between directories is atomic, so a sync of either one saves it. */
  void sync(Inode directory) {
    save(change -> change.value().names().stream().anyMatch(name -> name.directory() == directory));
  }

  Namespace copy() {
    IdentityHashMap<Inode, Inode> copies = new IdentityHashMap<>();
    UnaryOperator<Inode> copyOf =
        inode ->
            inode instanceof FileContents file
                ? copies.computeIfAbsent(file, unused -> file.copy())
                : inode;
    Namespace copy = new Namespace();
    visible.forEach((name, inode) -> copy.visible.put(name, copyOf.apply(inode)));
    durable.forEach((name, inode) -> copy.durable.put(name, copyOf.apply(inode)));
    for (Unsynced<Change> pending : unsynced) {
      Change change = pending.value();
      copy.unsynced.add(
          new Unsynced<>(
              pending.order(),
              new Change(change.from(), change.to(), copyOf.apply(change.inode()))));
    }
    return copy;
  }

  Namespace afterPowerCut(Random random) {
    List<Unsynced<?>> changes = new ArrayList<>(unsynced);
    Stream.concat(
            durable.values().stream(), unsynced.stream().map(change -> change.value().inode()))
        .distinct()
        .forEach(
            inode -> {
              if (inode instanceof FileContents file) {
                file.addUnsyncedTo(changes);
              }
            });
    PowerCut cut = new PowerCut(random, changes);
    Namespace saved = new Namespace();
    saved.durable.putAll(durable);
    saved.unsynced.addAll(unsynced);
    saved.save(cut::keeps);
    Namespace left = new Namespace();
    left.addReachable(saved.durable, ROOT, cut);
    left.durable.putAll(left.visible);
    return left;
  }

  private Stream<Path> children(Path path, Inode directory) {
    return visible.keySet().stream()
        .filter(name -> name.directory() == directory)
        .map(name -> path.resolve(name.text()));
  }

  private void addReachable(Map<Name, Inode> entries, Inode directory, PowerCut cut) {
    entries.forEach(
        (name, inode) -> {
          if (name.directory() == directory) {
            visible.put(name, inode instanceof FileContents file ? file.after(cut) : inode);
            addReachable(entries, inode, cut);
          }
        });
  }

  /**
   * Makes the chosen changes durable, with the earlier ones to the same names. Without those, a
   * file renamed twice could end with two names, and one whose old name was reused with none.
   */
  private void save(Predicate<Unsynced<Change>> chosen) {
    Set<Name> names = new HashSet<>();
    List<Change> saved = new ArrayList<>();
    for (int i = unsynced.size() - 1; i >= 0; i--) {
      Change change = unsynced.get(i).value();
      if (chosen.test(unsynced.get(i)) || !Collections.disjoint(names, change.names())) {
        names.addAll(change.names());
        saved.add(0, unsynced.remove(i).value());
      }
    }
    saved.forEach(change -> change.applyTo(durable));
  }

  private void apply(Change change) {
    change.applyTo(visible);
    unsynced.add(new Unsynced<>(change));
  }

  private Name name(Path path) throws IOException {
    Path absolute = path.toAbsolutePath().normalize();
    if (absolute.getParent() == null) {
      throw new FileSystemException(path.toString(), null, "Device or resource busy");
    }
    return new Name(directory(absolute.getParent()), absolute.getFileName().toString());
  }

  private Inode directory(Path path) throws IOException {
    if (get(path) instanceof Inode.Directory directory) {
      return directory;
    }
    throw new NotDirectoryException(path.toString());
  }
}
