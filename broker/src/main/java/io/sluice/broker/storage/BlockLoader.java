package io.sluice.broker.storage;

import io.sluice.broker.engine.StorageFigures;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings blocks back into memory. Requests are served in the order that they came, and no more at
 * once than the cache can hold. Confined to the loop.
 */
final class BlockLoader {
  private static final Logger LOG = LoggerFactory.getLogger(BlockLoader.class);

  private static final class Request {
    final List<CachedBody> bodies;
    final Consumer<Boolean> onLoaded;
    final long bytes;
    boolean failed;

    Request(List<CachedBody> bodies, Consumer<Boolean> onLoaded) {
      this.bodies = bodies;
      this.onLoaded = onLoaded;
      this.bytes = bodies.stream().mapToLong(CachedBody::imageBytes).sum();
    }

    boolean isDone() {
      return failed || bodies.stream().allMatch(body -> body.isResident() || body.released);
    }
  }

  private final BlockCache cache;
  private final SegmentReader reader;
  private final Worker.Control control;
  private final Worker worker;
  private final long limitBytes;
  private final Runnable onCacheGrown;
  private final Set<Request> queued = new LinkedHashSet<>();
  private final Set<Request> active = new LinkedHashSet<>();
  private long activeBytes;
  private long loadingBytes;
  private boolean willServe;
  private long reads;
  private long readsInPlace;
  private long failedReads;

  BlockLoader(
      BlockCache cache,
      SegmentReader reader,
      Worker.Control control,
      Host host,
      long limitBytes,
      Runnable onCacheGrown) {
    this.cache = cache;
    this.reader = reader;
    this.control = control;
    this.worker = new Worker(control, host.readThreads());
    this.limitBytes = limitBytes;
    this.onCacheGrown = onCacheGrown;
  }

  StorageFigures.Cache figures() {
    return new StorageFigures.Cache(cache.bytes(), reads, readsInPlace, failedReads);
  }

  /** See {@link io.sluice.broker.engine.Storage#loadLater}. */
  Runnable loadLater(List<CachedBody> bodies, Consumer<Boolean> onLoaded) {
    Request request = new Request(bodies, onLoaded);
    queued.add(request);
    serveSoon();
    return () -> {
      if (!queued.remove(request) && active.remove(request)) {
        unpin(request);
        serveSoon();
      }
    };
  }

  void readAhead(CachedBody body) {
    boolean hasRoom = cache.speculativeBytes() + body.imageBytes() <= limitBytes;
    if (!body.isResident()
        && !body.loading
        && !body.reportedUnreadable
        && hasRoom
        && loadingBytes < limitBytes / 2) {
      cache.setSpeculative(body, true);
      startReading(body);
    }
  }

  void readInPlace(CachedBody body) throws IOException {
    byte[] image = cache.pool.take(body.imageBytes());
    reads++;
    readsInPlace++;
    try {
      reader.read(body, image);
    } catch (IOException e) {
      report(body, e);
      throw e;
    }
    cache.addReadBack(body, image);
  }

  private void serveSoon() {
    if (!willServe) {
      willServe = true;
      control.loop.execute(() -> control.guard(this::serve));
    }
  }

  private void serve() {
    willServe = false;
    while (!queued.isEmpty()) {
      Request next = queued.iterator().next();
      if (!active.isEmpty() && activeBytes + next.bytes > limitBytes) {
        break;
      }
      queued.remove(next);
      active.add(next);
      activeBytes += next.bytes;
      for (CachedBody body : next.bodies) {
        body.pins++;
        if (!body.isResident() && !body.loading && !body.released) {
          startReading(body);
        }
      }
    }
    answer();
  }

  private void answer() {
    for (Request request : active.stream().filter(Request::isDone).toList()) {
      if (active.remove(request)) {
        try {
          request.onLoaded.accept(!request.failed);
        } catch (RuntimeException e) {
          // The engine has stopped itself if this left anything half changed.
          LOG.error("A request failed after its blocks had been read", e);
        }
        unpin(request);
        serveSoon();
      }
    }
    onCacheGrown.run();
  }

  private void unpin(Request request) {
    activeBytes -= request.bytes;
    request.bodies.forEach(body -> body.pins--);
  }

  private void startReading(CachedBody body) {
    byte[] image = cache.pool.take(body.imageBytes());
    body.loading = true;
    loadingBytes += body.imageBytes();
    reads++;
    worker.run(() -> tryRead(body, image), failure -> finishReading(body, image, failure));
  }

  private Optional<IOException> tryRead(CachedBody body, byte[] image) {
    try {
      reader.read(body, image);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(e);
    }
  }

  private void finishReading(CachedBody body, byte[] image, Optional<IOException> failure) {
    body.loading = false;
    loadingBytes -= body.imageBytes();
    if (body.released || body.isResident()) {
      cache.pool.give(image);
    } else if (failure.isPresent()) {
      report(body, failure.get());
      cache.setSpeculative(body, false);
      active.forEach(request -> request.failed |= request.bodies.contains(body));
    } else {
      cache.addReadBack(body, image);
    }
    answer();
  }

  private void report(CachedBody body, IOException failure) {
    failedReads++;
    if (!body.reportedUnreadable) {
      body.reportedUnreadable = true;
      body.segment().unreadable = true;
      LOG.error("{}", failure.getMessage());
    }
  }
}
