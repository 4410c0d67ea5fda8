package io.sluice.broker.disk;

import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;

/** A kind and a size. The disk has no clock, so there are no times. */
record InodeAttributes(boolean isRegularFile, long size) implements BasicFileAttributes {
  static InodeAttributes of(Inode inode) {
    return inode instanceof FileContents file
        ? new InodeAttributes(true, file.length())
        : new InodeAttributes(false, 0);
  }

  @Override
  public boolean isDirectory() {
    return !isRegularFile;
  }

  @Override
  public boolean isSymbolicLink() {
    return false;
  }

  @Override
  public boolean isOther() {
    return false;
  }

  @Override
  public Object fileKey() {
    return null;
  }

  @Override
  public FileTime lastModifiedTime() {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileTime lastAccessTime() {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileTime creationTime() {
    throw new UnsupportedOperationException();
  }
}
