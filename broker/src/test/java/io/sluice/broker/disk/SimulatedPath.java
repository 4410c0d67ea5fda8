package io.sluice.broker.disk;

import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;

/** A path on a simulated disk. A default path does the name arithmetic, and is never opened. */
record SimulatedPath(SimulatedFileSystem fileSystem, Path names) implements Path {
  private Path wrap(Path result) {
    return result == null ? null : new SimulatedPath(fileSystem, result);
  }

  private Path unwrap(Path other) {
    if (other instanceof SimulatedPath path && path.fileSystem == fileSystem) {
      return path.names;
    }
    throw new ProviderMismatchException(other + " is on another disk.");
  }

  @Override
  public FileSystem getFileSystem() {
    return fileSystem;
  }

  @Override
  public boolean isAbsolute() {
    return names.isAbsolute();
  }

  @Override
  public Path getRoot() {
    return wrap(names.getRoot());
  }

  @Override
  public Path getFileName() {
    return wrap(names.getFileName());
  }

  @Override
  public Path getParent() {
    return wrap(names.getParent());
  }

  @Override
  public int getNameCount() {
    return names.getNameCount();
  }

  @Override
  public Path getName(int index) {
    return wrap(names.getName(index));
  }

  @Override
  public Path subpath(int from, int to) {
    return wrap(names.subpath(from, to));
  }

  @Override
  public boolean startsWith(Path other) {
    return names.startsWith(unwrap(other));
  }

  @Override
  public boolean endsWith(Path other) {
    return names.endsWith(unwrap(other));
  }

  @Override
  public Path normalize() {
    return wrap(names.normalize());
  }

  @Override
  public Path resolve(Path other) {
    return wrap(names.resolve(unwrap(other)));
  }

  @Override
  public Path relativize(Path other) {
    return wrap(names.relativize(unwrap(other)));
  }

  @Override
  public Path toAbsolutePath() {
    return isAbsolute() ? this : fileSystem.getPath("/").resolve(this);
  }

  @Override
  public int compareTo(Path other) {
    return names.compareTo(unwrap(other));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof SimulatedPath path
        && path.fileSystem == fileSystem
        && path.names.equals(names);
  }

  /** Leaves out the identity of the disk, so that a hash table has the same order in every run. */
  @Override
  public int hashCode() {
    return names.hashCode();
  }

  @Override
  public String toString() {
    return names.toString();
  }

  @Override
  public URI toUri() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Path toRealPath(LinkOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public WatchKey register(
      WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
    throw new UnsupportedOperationException();
  }
}
