package io.sluice.broker.storage;

import io.sluice.broker.stream.EntryLog;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Gives new blocks their places in segments, and has them written there. A block waits a while
 * first, since one that is trimmed meanwhile need never be written. Confined to the loop.
 *
 * <p>A few large streams have segments of their own, so that trimming them frees whole files. The
 * rest share one, so that a checkpoint has few files to sync however many streams there are.
 */
final class SegmentWriter {
  private static final int MAX_OWN_SEGMENTS = 8;
  private static final int BLOCKS_FOR_OWN_SEGMENT = 16;
  private static final long FULL_DISK_RETRY_MS = 100;

  /** One thing for the thread to do, and its sequel on the loop. */
  private record Step(Disk.Task task, Runnable onDone, List<CachedBody> bodies) {}

  private final Disk disk;
  private final Segments segments;
  private final BlockCache cache;
  private final StorageLimits limits;
  private final Worker.Control control;
  private final Worker worker;
  private final LongSupplier ids;
  private final SegmentFiles files;
  private final Set<CachedBody> waiting = new LinkedHashSet<>();

  /** The open segments. The shared one has no stream. */
  private final Map<Optional<EntryLog>, Segment> open = new LinkedHashMap<>();

  /** The bodies that have just been given a place, and go out together. */
  private final Map<Segment, List<CachedBody>> placed = new LinkedHashMap<>();

  private final ArrayDeque<Step> steps = new ArrayDeque<>();
  private final List<Runnable> paced = new ArrayList<>();
  private Runnable onProgress = () -> {};
  private long waitingBytes;
  private long writtenBytes;
  private boolean started;
  private boolean busy;
  private boolean inFlight;
  private boolean stuck;

  /** Whether a checkpoint may name blocks that have been released since. */
  boolean keepReleased;

  SegmentWriter(
      Disk disk,
      Segments segments,
      BlockCache cache,
      StorageLimits limits,
      Worker.Control control,
      Host host) {
    this.disk = disk;
    this.segments = segments;
    this.cache = cache;
    this.limits = limits;
    this.control = control;
    this.worker = new Worker(control, host.segmentThread());
    this.ids = host.randomIds();
    this.files = new SegmentFiles(disk, limits.batchBytes());
  }

  /** Until this, nothing is written but by {@link #writeAllNow}. */
  void start(Runnable progressListener) {
    onProgress = progressListener;
    started = true;
  }

  long writtenBytes() {
    return writtenBytes;
  }

  /** Tells whether the last write found no room. */
  boolean isStuck() {
    return stuck;
  }

  boolean isWriting() {
    return busy && !stuck;
  }

  void add(CachedBody body) {
    waiting.add(body);
    waitingBytes += body.imageBytes();
  }

  /** Forgets a body that has no place yet. */
  void remove(CachedBody body) {
    waiting.remove(body);
    waitingBytes -= body.imageBytes();
  }

  void writeExcess() {
    if (waitingBytes > limits.writeBehindBytes()) {
      placeDownTo(Math.max(0, limits.writeBehindBytes() - 2L * limits.batchBytes()));
      proceed();
    }
  }

  /** Gives every block its place, and calls back once all that have one are durable. */
  void closeSegments(Runnable onDurable) {
    placeDownTo(0);
    open.values().forEach(this::close);
    open.clear();
    steps.add(new Step(() -> {}, onDurable, List.of()));
    proceed();
  }

  /** Paces background work: calls back later, when the writer has nothing more that it can do. */
  void afterWrites(Runnable callback) {
    paced.add(callback);
    steps.add(new Step(() -> {}, () -> runPaced(callback), List.of()));
    proceed();
  }

  private void runPaced(Runnable callback) {
    if (paced.remove(callback)) {
      callback.run();
    }
  }

  /** Leaves out of the queue what is no longer needed, unless the thread may be at it. */
  void dropReleased() {
    if (!inFlight) {
      steps.removeIf(this::dropIfNeedless);
    }
  }

  /** Lets recovery make room in memory. */
  void writeAllNow() throws IOException {
    placeDownTo(0);
    for (Step step; (step = steps.poll()) != null; step.onDone().run()) {
      disk.write(step.task());
    }
  }

  void closeFiles() throws IOException {
    files.close();
  }

  private void placeDownTo(long bytes) {
    while (waitingBytes > bytes) {
      CachedBody body = waiting.iterator().next();
      remove(body);
      place(body);
    }
    List.copyOf(placed.keySet()).forEach(this::queueWrite);
  }

  private void place(CachedBody body) {
    Optional<EntryLog> lane = Optional.of(body.owner());
    if (!open.containsKey(lane)
        && (body.owner().blockCount() < BLOCKS_FOR_OWN_SEGMENT
            || open.size() >= MAX_OWN_SEGMENTS)) {
      lane = Optional.empty();
    }
    Segment segment = open.computeIfAbsent(lane, ignored -> newSegment());
    body.place(segment, Math.toIntExact(segment.fileBytes));
    int frameBytes = FrameHeader.BYTES + body.imageBytes();
    segment.blockBytes += frameBytes;
    segments.grow(segment, segment.fileBytes + frameBytes);
    placed.computeIfAbsent(segment, ignored -> new ArrayList<>()).add(body);
    if (segment.fileBytes >= limits.segmentBytes()) {
      queueWrite(segment);
      close(segment);
      open.remove(lane);
    }
  }

  private Segment newSegment() {
    Segment segment = segments.add(ids.getAsLong());
    segment.open = true;
    segments.grow(segment, DiskFile.PAGE_BYTES);
    return segment;
  }

  private void queueWrite(Segment segment) {
    List<CachedBody> bodies = Objects.requireNonNull(placed.remove(segment));
    segments.grow(segment, DiskFile.roundUp(segment.fileBytes));
    steps.add(
        new Step(() -> files.write(segment, bodies), () -> bodies.forEach(this::written), bodies));
  }

  private void close(Segment segment) {
    steps.add(new Step(() -> files.finish(segment), () -> segment.open = false, List.of()));
  }

  private void written(CachedBody body) {
    writtenBytes += body.imageBytes();
    cache.markWritten(body);
    if (body.released) {
      cache.remove(body);
    }
  }

  private void proceed() {
    if (busy || !started) {
      return;
    }
    dropReleased();
    if (steps.isEmpty()) {
      stuck = false;
      return;
    }
    busy = true;
    inFlight = true;
    List<Step> batch = List.copyOf(steps);
    worker.run(
        () -> {
          int done = 0;
          while (done < batch.size() && disk.tryWrite(batch.get(done).task())) {
            done++;
          }
          return done;
        },
        done -> finished(done, done < batch.size()));
  }

  /** On a full disk, this is what lets a deletion make room. */
  private boolean dropIfNeedless(Step step) {
    boolean needless =
        !keepReleased
            && !step.bodies().isEmpty()
            && step.bodies().stream().allMatch(body -> body.released);
    if (needless) {
      step.bodies().forEach(cache::remove);
    }
    return needless;
  }

  private void finished(int done, boolean noRoom) {
    stuck = noRoom;
    for (int i = 0; i < done; i++) {
      steps.remove().onDone().run();
    }
    inFlight = false;
    if (stuck) {
      List.copyOf(paced).forEach(this::runPaced);
      control.schedule(FULL_DISK_RETRY_MS, this::resume);
    } else {
      resume();
    }
    onProgress.run();
  }

  private void resume() {
    busy = false;
    proceed();
  }
}
