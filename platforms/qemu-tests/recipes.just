# Boot the real image in QEMU and test it from outside
[positional-arguments]
test-qemu *filter:
    tools/setup gforth
    cargo build -p holdall-link
    HOLDALL_LINK="$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/debug/holdall-link" \
        {{ quote(just_executable()) }} against-qemu tools/run-tests --test image -- "$@"

# Measure how much of a host core QEMU uses while Holdall is idle
bench-qemu-idle: (against-qemu "cargo run" "--example" "idle")

# Load the QEMU image with tasks, files and serial noise, and watch its memory and its shell
soak-qemu seconds="600": (against-qemu "cargo run" "--example" "soak" seconds)

# Run a checkout of the Forth 2012 test suite in QEMU, from a disk image
conformance-qemu dir: (against-qemu "cargo run" "--example" "conformance" join(invocation_directory(), dir))

[positional-arguments]
[private]
against-qemu command *arguments:
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup rust-targets qemu mtools
    HOLDALL_QEMU_IMAGE=$({{ quote(just_executable()) }} qemu-image | tail -n 1)
    export HOLDALL_QEMU_IMAGE
    {{ command }} -p holdall-qemu-tests --features qemu "${@:2}"
