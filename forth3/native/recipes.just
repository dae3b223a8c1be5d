# Compare the RISC-V back end with the interpreter on so many random programs, in QEMU
[positional-arguments]
test-native-riscv programs="300":
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup rust-targets qemu
    cargo build --profile image --target riscv64gc-unknown-none-elf -p holdall-qemu --features differential
    image=${CARGO_TARGET_DIR:-target}/riscv64gc-unknown-none-elf/image/holdall-qemu
    program=$(mktemp)
    trap 'rm -f "$program"' EXIT
    echo "differential::cases  $1 0 differential::seeds  .( The engines agree.) cr" >"$program"
    # QEMU also exits with 0 after a reset or a signal.
    qemu-system-riscv64 -M virt -bios none -nodefaults -display none -serial stdio -no-reboot \
        -m 256M -kernel "$image" -initrd "$program" </dev/null |
        awk '{ print } /^The engines agree/ { agreed = 1 } END { exit !agreed }'

# Compare the optimiser and this computer's back end with the plain interpreter, for a long time
fuzz-engines seconds="600" seed="0":
    FUZZ_SECONDS={{ quote(seconds) }} FUZZ_SEED={{ quote(seed) }} tools/run-tests --profile fuzz -p forth3-differential --test host random -- --nocapture
