board-target := "thumbv7em-none-eabihf"
board-firmware := quote(target-dir / board-target / "small/holdall-small-board")

[private]
build-board: (need "rust-targets" "qemu-arm")
    @cargo build --profile small --target {{ board-target }} -p holdall-small-board

# Boot the kernel on a Cortex-M4 with 96 KiB of RAM, in QEMU (Ctrl-A x leaves)
[group('run')]
board: build-board
    @examples/board/run {{ board-firmware }}

# Build the small board's port, test it in QEMU and print its sizes
[group('test')]
test-board *filters: build-board
    cargo clippy --profile small --target {{ board-target }} -p holdall-small-board -- -D warnings
    FIRMWARE={{ board-firmware }} tools/run-tests -p holdall-small-board --features qemu -- --nocapture "$@"
