# What the launchers share. The caller sets $root to the checkout.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
# The JVM's own warnings would otherwise land among the messages on standard output.
java_flags=(-Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr)

# Succeeds if the module has no build, or if a source has changed, come or gone since.
is_stale() {
  local stamp=$root/$1/target/launcher.stamp
  [[ ! -e $stamp || -n $(cd "$root" && find pom.xml ./*/pom.xml ./*/src/main -newer "$stamp" -print -quit) ]]
}

# Builds the module and those it needs, without tests or checks. Further arguments go to Maven.
build_if_stale() {
  local module=$1
  shift
  is_stale "$module" || return 0
  command -v mvn >/dev/null || { echo "sluice: building needs Maven, and mvn is not on the PATH." >&2; exit 1; }
  mkdir -p "$root/target"
  (
    # A broker and its clients are often started together.
    if command -v flock >/dev/null; then flock 9; fi
    is_stale "$module" || exit 0
    echo "Building Sluice. The first build downloads its libraries." >&2
    started=$(mktemp "$root/target/build.XXXXXX")
    (cd "$root" && mvn -B -q -Dstyle.color=never -Dquick -Dmaven.test.skip -pl "$module" -am "$@" package) >&2 </dev/null
    mv "$started" "$root/$module/target/launcher.stamp"
  ) 9>"$root/target/build.lock"
}
