# What the launchers share. The caller sets $root to the checkout, or to the unpacked archive.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
# The JVM's own warnings would otherwise land among the messages on standard output.
java_flags=(-Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr)
broker_modules=(proto client-core producer-sdk consumer-sdk broker)

min_java=17

# Stops unless $java is new enough. Sets $java_release to the JDK's place and its description of itself.
require_java() {
  local path said version='(JAVA_VERSION=|version )"(1\.)?([0-9]+)'
  local advice="Install Java $min_java or later, or set JAVA_HOME to one."
  if ! path=$(command -v "$java"); then
    echo "sluice: Cannot find $java. $advice" >&2
    exit 1
  fi
  path=$(readlink -f "$path")
  # Reading the file saves starting a JVM. A version manager's shim has no such file.
  if ! said=$(cat "${path%/bin/*}/release" 2>/dev/null) || [[ ! $said =~ $version ]]; then
    said=$("$java" -version 2>&1 </dev/null | grep ' version "') || true
  fi
  if [[ ! $said =~ $version ]]; then
    echo "sluice: $path does not run as Java. $advice" >&2
    exit 1
  elif ((BASH_REMATCH[3] < min_java)); then
    echo "sluice: $path is Java ${BASH_REMATCH[3]}. $advice" >&2
    exit 1
  fi
  java_release="$path $said"
}

# Sets $build to a directory with sluice.jar and its libraries. Only an archive has them at its top.
use_broker() {
  if [[ -f $root/sluice.jar ]]; then
    build=$root
  else
    use_build broker "$(fingerprint "${broker_modules[@]}")"
  fi
}

# Prints a checksum of the sources of these modules.
fingerprint() {
  local module sources=(pom.xml)
  for module; do sources+=("$module/pom.xml" "$module/src/main"); done
  (cd "$root" && find "${sources[@]}" -type f -exec cksum {} + | LC_ALL=C sort | cksum | cut -d' ' -f1)
}

# Takes a lock on a file descriptor, where the system has flock.
lock() {
  ! command -v flock >/dev/null || flock "$@"
}

# Sets $build to a directory with the module's jars, built from today's sources without tests or
# checks. It is a copy, so that no later build changes the jars under a running JVM.
# Usage: use_build MODULE FINGERPRINT [MAVEN ARGUMENTS]
use_build() {
  local module=$1 builds=$root/target/builds
  build=$builds/$1-$2
  shift 2
  if [[ ! -d $build ]]; then
    mkdir -p "$builds"
    # A broker and its clients are often started together.
    (lock 9 && make_build "$module" "$@") 9>"$builds/lock" || exit 1
  fi
  # The JVM inherits this lock, which shows that the copy is in use.
  exec 8<"$build"
  lock --shared 8
}

make_build() {
  local module=$1 draft=$root/target/builds/draft old
  shift
  [[ ! -d $build ]] || return 0
  if ! command -v mvn >/dev/null; then
    echo "sluice: Building needs Maven, and mvn is not on the PATH." >&2
    return 1
  fi
  echo "Building Sluice. The first build downloads its libraries." >&2
  (cd "$root" && mvn -B -q -Dquick -Dmaven.test.skip -pl "$module" -am "$@" package) \
    >&2 </dev/null || return 1
  for old in "$root/target/builds/$module"-*; do
    if [[ -d $old ]] && command -v flock >/dev/null; then flock --nonblock "$old" rm -rf "$old" || true; fi
  done
  rm -rf "$draft" && mkdir "$draft" &&
    cp -R "$root/$module"/target/*.jar "$root/$module/target/lib" "$draft" &&
    mv "$draft" "$build"
}

# Adds to $java_flags an archive of the broker's classes, already parsed, for a quicker start.
# Each JDK has its own, made at the first use by someone who may write there. The JVM ignores one
# that does not fit it.
use_class_archive() {
  local jdk archive
  jdk=$(cksum <<<"$java_release $build")
  archive=$build/lib/classes-${jdk%% *}.jsa
  if [[ ! -e $archive && -w $build/lib ]]; then
    (lock 9 && make_class_archive "$archive") 9<"$build/lib" || true
  fi
  [[ ! -s $archive ]] || java_flags+=("-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off:stderr')
}

# The archive takes its name only when it is whole. An empty one records that this JDK makes none.
make_class_archive() {
  local draft=$build/lib/rehearsal
  [[ ! -e $1 ]] || return 0
  rm -rf "$draft" && mkdir "$draft" || return 1
  if "$java" -XX:TieredStopAtLevel=1 -Xmx64m "-XX:ArchiveClassesAtExit=$draft/classes" \
    -cp "$build/sluice.jar" io.sluice.broker.cli.Rehearsal "$draft/data" \
    >"$draft.log" 2>&1 </dev/null && [[ -s $draft/classes ]]; then
    sync "$draft/classes" && mv "$draft/classes" "$1"
  else
    : >"$1"
  fi
  rm -rf "$draft"
}
