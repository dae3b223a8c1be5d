# Time forth3 beside Gforth, pForth, Lua and C; see `just bench --help`
[positional-arguments]
bench *options:
    @tools/setup gforth
    @cargo build --quiet --release --manifest-path tools/forth3/Cargo.toml
    @cargo run --quiet -p holdall-bench -- --target-dir {{ quote(target-dir) }} host "$@"

# Count the RISC-V instructions that each engine retires in QEMU; see `just bench-riscv --help`
[positional-arguments]
bench-riscv *options:
    @tools/setup gforth rust-targets qemu
    @cargo run --quiet -p holdall-bench -- --target-dir {{ quote(target-dir) }} riscv "$@"

# Fail if ten times any work costs over 15 times the CPU time; see `just bench-growth --help`
[positional-arguments]
bench-growth *options:
    @cargo build --quiet --release -p holdall
    @cargo run --quiet -p holdall-bench -- --target-dir {{ quote(target-dir) }} growth "$@"

# Check that every trial of bench-growth works, without timing it
test-growth-trials:
    cargo build -p holdall
    cargo run -p holdall-bench -- --target-dir {{ quote(target-dir) }} growth --check \
        --holdall {{ quote(target-dir / "debug/holdall") }}
