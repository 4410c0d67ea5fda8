package io.sluice.broker.disk;

import static com.sun.nio.file.ExtendedOpenOption.DIRECT;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Carries out what {@code Files} and {@code FileChannel.open} ask of one disk. */
final class SimulatedProvider extends FileSystemProvider {
  private static final Set<OpenOption> OPEN_OPTIONS =
      Set.of(READ, WRITE, CREATE, CREATE_NEW, TRUNCATE_EXISTING, DIRECT);

  private final Volume volume;

  SimulatedProvider(Volume volume) {
    this.volume = volume;
  }

  @Override
  public FileChannel newFileChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... ignored)
      throws IOException {
    volume.faults.checkRunning();
    if (!OPEN_OPTIONS.containsAll(options)) {
      throw new UnsupportedOperationException("Cannot open with " + options);
    }
    if (options.contains(DIRECT) && volume.faults.refusesDirect) {
      throw new FileSystemException(path.toString(), null, "Invalid argument");
    }
    if (options.contains(WRITE)) {
      prepareToWrite(path, options);
    }
    SimulatedChannel channel = new SimulatedChannel(volume, path, volume.names.get(path), options);
    volume.channels.add(channel);
    return channel;
  }

  private void prepareToWrite(Path path, Set<? extends OpenOption> options) throws IOException {
    Inode existing = volume.names.find(path);
    if (options.contains(CREATE_NEW) || (existing == null && options.contains(CREATE))) {
      volume.faults.beginOperation();
      if (existing == null && volume.getUsableSpace() == 0) {
        throw Volume.noSpace();
      }
      volume.names.create(path, new FileContents());
    } else if (existing instanceof Inode.Directory) {
      throw new FileSystemException(path.toString(), null, "Is a directory");
    } else if (existing instanceof FileContents file && options.contains(TRUNCATE_EXISTING)) {
      volume.faults.beginOperation();
      file.truncate(0);
    }
  }

  @Override
  public SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... ignored)
      throws IOException {
    return newFileChannel(path, options);
  }

  @Override
  public DirectoryStream<Path> newDirectoryStream(
      Path directory, DirectoryStream.Filter<? super Path> filter) throws IOException {
    volume.faults.checkRunning();
    List<Path> entries = new ArrayList<>();
    for (Path entry : volume.names.list(directory)) {
      if (filter.accept(entry)) {
        entries.add(entry);
      }
    }
    Collections.shuffle(entries, volume.random);
    return new DirectoryStream<>() {
      @Override
      public Iterator<Path> iterator() {
        return entries.iterator();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void createDirectory(Path directory, FileAttribute<?>... ignored) throws IOException {
    volume.faults.beginOperation();
    volume.names.create(directory, new Inode.Directory());
  }

  @Override
  public void delete(Path path) throws IOException {
    volume.faults.beginOperation();
    volume.names.delete(path);
  }

  @Override
  public void move(Path from, Path to, CopyOption... options) throws IOException {
    volume.faults.beginOperation();
    List<CopyOption> chosen = List.of(options);
    volume.names.rename(
        from, to, chosen.contains(ATOMIC_MOVE) || chosen.contains(REPLACE_EXISTING));
  }

  @Override
  public void checkAccess(Path path, AccessMode... modes) throws IOException {
    volume.faults.checkRunning();
    volume.names.get(path);
  }

  @Override
  public FileStore getFileStore(Path path) throws IOException {
    checkAccess(path);
    return volume;
  }

  @Override
  public <A extends BasicFileAttributes> A readAttributes(
      Path path, Class<A> type, LinkOption... options) throws IOException {
    volume.faults.checkRunning();
    if (type != BasicFileAttributes.class) {
      throw new UnsupportedOperationException("Cannot read " + type);
    }
    return type.cast(InodeAttributes.of(volume.names.get(path)));
  }

  @Override
  public String getScheme() {
    return volume.name();
  }

  @Override
  public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileSystem getFileSystem(URI uri) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Path getPath(URI uri) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void copy(Path from, Path to, CopyOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean isSameFile(Path one, Path other) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean isHidden(Path path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <V extends FileAttributeView> V getFileAttributeView(
      Path path, Class<V> type, LinkOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void setAttribute(Path path, String name, Object value, LinkOption... options) {
    throw new UnsupportedOperationException();
  }
}
