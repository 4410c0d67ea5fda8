package io.sluice.broker.storage;

/** What the background work of one {@link FileStorage} has in common. */
record StorageParts(
    Disk disk,
    Blocks blocks,
    FileJournal journal,
    JournalFiles journalFiles,
    StorageLimits limits,
    Worker.Control control,
    Host host) {}
