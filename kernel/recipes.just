# Measure tasks and channels beside Erlang's processes and messages
bench-tasks:
    tools/setup erlang
    cargo build --release -p holdall
    tools/bench-tasks/run "${CARGO_TARGET_DIR:-target}/release/holdall"

# Run seeded random mixtures of fork, kill, timeout, send and close
fuzz-tasks seconds="600":
    FUZZ_SECONDS={{ quote(seconds) }} tools/run-tests --profile fuzz -p holdall-kernel --test tasks interleavings -- --nocapture

# Load the simulator with tasks, files and serial noise, and watch its memory and its shell
soak seconds="600":
    cargo build --release -p holdall
    cargo run -p holdall-qemu-tests --features qemu --example soak -- \
        {{ quote(seconds) }} "${CARGO_TARGET_DIR:-target}/release/holdall"

# Write docs/kernel-words.md from the words' declarations
kernel-words:
    UPDATE_DOCS=1 tools/run-tests -p holdall-kernel --test tasks manual::the_glossary

# Check that every word pays in fuel for its work, on arguments of SIZE bytes, in QEMU
[positional-arguments]
test-fuel SIZE="1000000":
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup rust-targets qemu mtools
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cat <(printf '%s constant size ' "$1") kernel/tests/fuel.fs >"$scratch/check.fs"
    platforms/qemu/run --icount --screen --memory 1024 --disk "$scratch/card.img" "$scratch/check.fs" </dev/null
