package io.sluice.broker.disk;

/** What a name leads to. */
sealed interface Inode permits Inode.Directory, FileContents {
  /** Only an identity, which disks can share. Its entries are in the {@link Namespace}. */
  final class Directory implements Inode {}
}
