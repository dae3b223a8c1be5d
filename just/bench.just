bench := "cargo run --quiet -p holdall-bench -- --target-dir " + quote(target-dir)

[private]
optimised package:
    @cargo build --quiet --release -p "$1"

# Time forth3 beside Gforth, pForth, Lua and C; see `just bench --help`
[group('bench')]
bench *options: (need "gforth") (optimised "forth3-cli")
    @{{ bench }} host "$@"

# Time a loop on each common built-in word beside Gforth, and fail if one is slower; see `just bench-words --help`
[group('bench')]
bench-words *options: (need "gforth") (optimised "forth3-cli")
    @{{ bench }} words "$@"

# Count the RISC-V instructions that each engine retires in QEMU; see `just bench-riscv --help`
[group('bench')]
bench-riscv *options: (need "gforth" "rust-targets" "qemu")
    @{{ bench }} riscv "$@"

# Fail if ten times any work costs over 15 times the CPU time; see `just bench-growth --help`
[group('bench')]
bench-growth *options: (optimised "holdall")
    @{{ bench }} growth "$@"

# Time the same work on a FAT image at one size and at ten times that size
[group('bench')]
bench-disks: (bench-growth "fat/")

# Measure tasks and channels beside Erlang's processes and messages
[group('bench')]
bench-tasks: (need "erlang") (optimised "holdall")
    tools/bench/tasks/run {{ release }}/holdall

# Measure forth3 as a library beside Rhai and mlua
[group('bench')]
bench-embed:
    @cargo run --quiet --release -p forth3-bench-embed --features peers

[private]
beside-gforth runs program: (need "gforth") (optimised "forth3-cli")
    #!/usr/bin/env bash
    set -euo pipefail
    echo "$1 times: $2"
    for forth in {{ release }}/forth3 gforth-fast; do
        TIMEFORMAT="$(basename "$forth"): %R s elapsed, %U s user, %S s system"
        time for _ in $(seq "$1"); do "$forth" -e "$2" >/dev/null; done
    done

# Time start-up beside gforth-fast, and compile 10,000 and 100,000 definitions
[group('bench')]
bench-compile: (beside-gforth "1000" "bye")
    cargo run --quiet --release -p holdall-bench --example compile

# Compare the forth3 command's CPU time for printing with gforth-fast's
[group('bench')]
bench-command: (beside-gforth "1" ': print 3000000 0 do ." line " i . cr loop ; print bye')

# Time a key in the editor, in files of 1 KB to 1 MB
[group('bench')]
bench-editor:
    cargo run --quiet --release -p holdall-bench --example editor

# Measure images, hibernating and resuming on the emulated Beepy, and fail if a target is missed
[group('bench')]
bench-hibernation: (need "mtools") beepy-binary
    cargo run --quiet -p holdall-bench --example hibernation {{ images }}/holdall-beepy.bin

# Measure how much of a host core QEMU uses while Holdall is idle
[group('bench')]
bench-qemu-idle:
    {{ just }} with-qemu cargo run --quiet -p holdall-bench --example idle

# Time a paste of 100 KB on QEMU's serial line
[group('bench')]
bench-qemu-paste:
    {{ just }} with-qemu cargo run --quiet -p holdall-bench --example paste
