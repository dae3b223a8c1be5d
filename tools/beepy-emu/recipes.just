# Build the Beepy's image and run it in the emulator; see `just beepy --help`
[no-cd]
[no-exit-message]
[positional-arguments]
beepy *flags:
    #!/usr/bin/env bash
    set -euo pipefail
    root={{ quote(justfile_directory()) }}
    image=$({{ quote(just_executable()) }} --justfile "$root/justfile" beepy-image | tail -n 1)
    exec cargo run --manifest-path "$root/Cargo.toml" -p beepy-emu -- "$image" "$@"

# Check the emulator's core against QEMU, and the Beepy's image in the emulator
[positional-arguments]
test-beepy *filters:
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup qemu mtools
    # fsck.fat and mkfs.fat
    PATH=$PATH:/usr/sbin:/sbin
    BEEPY_IMAGE_NO_DCACHE=$({{ quote(just_executable()) }} beepy-image no-dcache | tail -n 1)
    BEEPY_IMAGE=$({{ quote(just_executable()) }} beepy-image | tail -n 1)
    cargo build -p holdall-link
    HOLDALL_LINK=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/debug/holdall-link
    export BEEPY_IMAGE BEEPY_IMAGE_NO_DCACHE HOLDALL_LINK
    tools/run-tests -p beepy-emu --features outside-tests --test qemu --test image -- "$@"

# Run random images in the emulator, and random keys and faults at the Beepy's image
fuzz-beepy seconds="600" $FUZZ_SEED="0":
    FUZZ_SECONDS={{ quote(seconds) }} tools/run-tests -p beepy-emu --test models fuzz::
    FUZZ_SECONDS={{ quote(seconds) }} {{ quote(just_executable()) }} test-beepy fuzz::
