# Install the bare-metal Rust targets and QEMU, or say what to install
[group('run')]
setup: (need "rust-targets" "qemu")

[private]
image package features="": (need "rust-targets")
    @cargo build --profile image --target {{ riscv }} -p "$1" --features "$2"

# Build the QEMU image and print its path
[group('run')]
qemu-image: (image "holdall-qemu")
    @echo {{ images }}/holdall-qemu

# Boot Holdall in QEMU; see `just qemu --help`
[group('run'), no-cd, no-exit-message]
qemu *options:
    @{{ quote(justfile_directory() / "platforms/qemu/run") }} "$@"

[private]
beepy-binary features="": (image "holdall-beepy" features)
    #!/usr/bin/env bash
    set -euo pipefail
    elf={{ images }}/holdall-beepy
    # The toolchain's own objcopy does not know where the toolchain keeps LLVM.
    llvm=$(rustc --print sysroot)/lib
    LD_LIBRARY_PATH=$llvm DYLD_FALLBACK_LIBRARY_PATH=$llvm \
        "$(rustc --print target-libdir)/../bin/rust-objcopy" -O binary "$elf" "$elf${1:+-$1}.bin"

# Build the Beepy's flat binary and print its path; FEATURES may be no-dcache
[group('run')]
beepy-image features="": (beepy-binary features)
    @echo {{ images }}/holdall-beepy"${1:+-$1}".bin

# Build the Beepy's image and run it in the emulator; see `just beepy --help`
[group('run'), no-cd, no-exit-message]
beepy *flags: beepy-binary
    @exec cargo run --manifest-path {{ manifest }} -p beepy-emu -- {{ images }}/holdall-beepy.bin "$@"

# Make a bootable SD card or image from a first-stage LOADER, or update one; see docs/beepy-d1.md
[group('run'), no-cd]
beepy-sd loader output *options: beepy-binary
    @cargo run --quiet --manifest-path {{ manifest }} -p beepy-sd -- \
        --image {{ images }}/holdall-beepy.bin --loader "$1" --output "${@:2}"

# Load the image into a D1 in FEL mode and start it. Read docs/beepy-d1.md about 5 V first
[group('run')]
flash features="":
    @command -v xfel >/dev/null || { echo "Flashing needs xfel, from https://github.com/xboot/xfel" >&2; exit 1; }
    @{{ just }} beepy-binary "$1"
    xfel ddr d1
    xfel write 0x40000000 {{ images }}/holdall-beepy"${1:+-$1}".bin
    xfel exec 0x40000000

[private]
firmware target: (need "rust-targets" if target =~ "^thumb" { "qemu-arm" } else { "qemu" })
    @cargo build --profile small --target "$1" -p forth3-microcontroller

# Boot the microcontroller example in QEMU (Ctrl-A x leaves); or give another of its targets
[group('run')]
microcontroller target="riscv32imac-unknown-none-elf": (firmware target)
    @examples/microcontroller/run {{ quote(target-dir / target / "small/forth3-microcontroller") }}
