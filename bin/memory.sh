# Turns --memory into JVM flags. All the arithmetic is here, and docs/operating.md explains it.
# Sizes are in MiB. It runs on bash 3.2 too.

# Any less, and clients that are each within their limits can together exhaust the heap.
min_memory_mib=384
max_memory_mib=$((4 << 20))

usage_error() {
  echo "sluice: ${1//[[:cntrl:]]/?} See 'sluice serve --help'." >&2
  exit 2
}

# Sets $memory_mib from the arguments of `serve`, or else SLUICE_MEMORY, or else the config file,
# or else the machine.
choose_memory() {
  local size=${SLUICE_MEMORY:-} named=${SLUICE_MEMORY:+SLUICE_MEMORY} config=${SLUICE_CONFIG:-}
  local previous= argument
  for argument; do
    case $previous=$argument in
      --memory=*) size=$argument named=--memory ;;
      --config=*) config=$argument ;;
      *=--memory=*) size=${argument#*=} named=--memory ;;
      *=--config=*) config=${argument#*=} ;;
    esac
    previous=${argument%%=*}
    [[ $previous == "$argument" ]] || previous=
  done
  [[ $named ]] || read_memory_key "$config"
  if [[ $named ]]; then parse_memory "$size" "$named"; else default_memory; fi
}

# Sets $size and $named if the file has the key. The broker reads it by the same rules, in
# ConfigFile, and reports whatever else is wrong with it.
read_memory_key() {
  local line number=0 quoted="^(\"([^\"]*)\"|'([^']*)')[[:blank:]]*(#.*)?\$"
  [[ -f $1 && -r $1 ]] || return 0
  while IFS= read -r line; do
    number=$((number + 1))
    [[ ${line#$'\xef\xbb\xbf'} =~ ^[[:blank:]]*memory[[:blank:]]*=[[:blank:]]*(.*) ]] || continue
    size=${BASH_REMATCH[1]} named="$1, line $number: the value of 'memory'"
    if [[ $size =~ $quoted ]]; then
      size=${BASH_REMATCH[2]}${BASH_REMATCH[3]}
    else
      size=${size%%[[:blank:]]#*}
      size=${size%"${size##*[![:blank:]]}"}
    fi
    return 0
  done < <(head -c 1048576 <"$1" | LC_ALL=C tr '\0' '?' |
    LC_ALL=C awk '{ sub(/\r$/, ""); gsub(/\r/, "\n"); print }')
}

# Usage: parse_memory SIZE WHERE_IT_WAS_GIVEN
parse_memory() {
  local pattern='^([0-9]{1,9})(\.([0-9]{1,3}))?([mMgGtT])([iI]?[bB]?)$' unit_mib thousandths
  [[ $1 =~ $pattern ]] || usage_error "$2 is not a size such as 512m or 1.5g."
  case ${BASH_REMATCH[4]} in
    [mM]) unit_mib=1 ;;
    [gG]) unit_mib=$((1 << 10)) ;;
    *) unit_mib=$((1 << 20)) ;;
  esac
  thousandths=${BASH_REMATCH[3]:-}000
  memory_mib=$((10#${BASH_REMATCH[1]}${thousandths:0:3} * unit_mib / 1000))
  ((memory_mib >= min_memory_mib && memory_mib <= max_memory_mib)) ||
    usage_error "$2 is not from ${min_memory_mib}m to $((max_memory_mib >> 20))t."
}

default_memory() {
  local machine_mib limit_mib
  read_machine_mib
  limit_mib=$machine_mib
  lower_to_cgroup_limit /proc/self/cgroup /sys/fs/cgroup
  if ((limit_mib < machine_mib)); then
    ((limit_mib >= min_memory_mib)) ||
      usage_error "The container has $limit_mib MiB of memory, and the broker needs $min_memory_mib."
    # The container also pays for socket buffers, page tables and cached files.
    memory_mib=$((limit_mib - limit_mib / 16))
  else
    memory_mib=$((machine_mib / 2))
  fi
  ((memory_mib >= min_memory_mib)) || memory_mib=$min_memory_mib
}

read_machine_mib() {
  local kib bytes
  if [[ -r /proc/meminfo ]]; then
    read -r _ kib _ </proc/meminfo
    machine_mib=$((kib >> 10))
  elif bytes=$(PATH=$PATH:/usr/sbin:/sbin sysctl -n hw.memsize 2>/dev/null); then
    machine_mib=$((bytes >> 20))
  else
    usage_error "The size of this machine's memory is unknown. Give the broker's with --memory."
  fi
}

# Lowers $limit_mib to the limit of this process's cgroup, v1 or v2, and of each one above it.
# Usage: lower_to_cgroup_limit MEMBERSHIP_FILE MOUNT_POINT
lower_to_cgroup_limit() {
  local controllers group top file bytes
  [[ -r $1 ]] || return 0
  while IFS=: read -r _ controllers group; do
    case ,$controllers, in
      ,,) top=$2 file=memory.max ;;
      *,memory,*) top=$2/memory file=memory.limit_in_bytes ;;
      *) continue ;;
    esac
    # A container may see its own group at the top, whatever path the membership names.
    while :; do
      if [[ -r $top$group/$file ]] && read -r bytes <"$top$group/$file" &&
        [[ $bytes =~ ^[0-9]{1,18}$ ]] && ((bytes >> 20 < limit_mib)); then
        limit_mib=$((bytes >> 20))
      fi
      [[ $group == */* ]] || break
      group=${group%/*}
    done
  done <"$1"
}

# Sets $memory_flags, $first_heap_mib and malloc's variables, so that the process stays within $memory_mib.
plan_memory() {
  # Classes, compiled code, the compilers' scratch space, stacks and libraries, then the
  # collector's tables and stacks.
  local jvm_mib=$((104 + memory_mib / 64))
  # The storage's buffers, then unsent replies and arriving frames, whose limits follow the heap.
  local direct_mib=$((32 + memory_mib / 14))
  local heap_mib=$(((memory_mib - jvm_mib - direct_mib) / 2 * 2))
  # Each growth of the heap costs a full collection, and pages are not resident until they are used.
  first_heap_mib=$((heap_mib < 1024 ? heap_mib : 1024))
  memory_flags=(
    "-Dsluice.memory.mib=$memory_mib" "-Dsluice.heap.mib=$heap_mib"
    "-Xmx${heap_mib}m" "-XX:MaxDirectMemorySize=${direct_mib}m"
    -XX:MaxMetaspaceSize=64m -XX:ReservedCodeCacheSize=32m -XX:CICompilerCount=2
    # Each thread would keep a direct buffer as large as its largest read or write.
    -Djdk.nio.maxCachedBufferSize=1048576
  )
  if grep -qs '\[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
    memory_flags+=(-XX:+UseTransparentHugePages)
  fi
  # glibc would keep what the compilers and Netty have freed, in an arena for each thread.
  export MALLOC_ARENA_MAX=2 MALLOC_MMAP_THRESHOLD_=131072
}
