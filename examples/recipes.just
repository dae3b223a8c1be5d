# Build the microcontroller example for a target and print its path
[private]
microcontroller-image target:
    @cargo build --profile small --target {{ target }} -p forth3-microcontroller
    @echo "$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/{{ target }}/small/forth3-microcontroller"

# Boot the microcontroller example in QEMU (Ctrl-A x leaves); or give thumbv7em-none-eabihf
microcontroller target="riscv32imac-unknown-none-elf":
    @tools/setup rust-targets {{ if target =~ "^thumb" { "qemu-arm" } else { "qemu" } }}
    @image=$({{ quote(just_executable()) }} microcontroller-image {{ target }}) && examples/microcontroller/run "$image"

# Build the microcontroller example for both targets, test each in QEMU and print its sizes
test-microcontroller:
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup rust-targets qemu qemu-arm
    for target in thumbv7em-none-eabihf riscv32imac-unknown-none-elf; do
        cargo clippy --profile small --target "$target" -p forth3-microcontroller -- -D warnings
        FIRMWARE=$({{ quote(just_executable()) }} microcontroller-image "$target")
        export FIRMWARE
        tools/run-tests -p forth3-microcontroller --features qemu -- --nocapture
    done

# Drive the embedding API with random hosts, programs and limits
fuzz-embedding SECONDS="600":
    FUZZ_SECONDS={{ SECONDS }} tools/run-tests --profile fuzz -p forth3 --test embedding fuzz -- --nocapture
