# Run clippy and rustdoc on the bare-metal code, for its real target
lint-metal:
    @tools/setup rust-targets >&2
    cargo clippy --target riscv64gc-unknown-none-elf -p holdall-riscv -p holdall-qemu -p holdall-beepy -p forth3-native --features holdall-qemu/differential -- -D warnings
    RUSTDOCFLAGS='-D warnings' cargo doc --target riscv64gc-unknown-none-elf --no-deps -p holdall-riscv -p forth3-native
    @# A processor that has no back end, and 32-bit addresses.
    cargo clippy --target thumbv7em-none-eabihf -p forth3-native -- -D warnings
