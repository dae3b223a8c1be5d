import 'forth3/recipes.just'
import 'forth3/native/recipes.just'
import 'forth3/src/formula/recipes.just'
import 'kernel/recipes.just'
import 'kernel/src/console/recipes.just'
import 'kernel/src/fs/recipes.just'
import 'kernel/src/sermux/recipes.just'
import 'platforms/riscv/recipes.just'
import 'platforms/qemu/recipes.just'
import 'platforms/qemu-tests/recipes.just'
import 'platforms/beepy/recipes.just'
import 'tools/beepy-emu/recipes.just'
import 'tools/install.just'
import 'tools/bench/recipes.just'
import 'tools/forth3/recipes.just'
import 'tools/promise/recipes.just'
import 'examples/recipes.just'
import 'docs/recipes.just'

[private]
target-dir := absolute_path(env("CARGO_TARGET_DIR", "target"))

[private]
default:
    @{{ quote(just_executable()) }} --list

# Install the bare-metal Rust targets and QEMU, or say what to install
setup:
    tools/setup rust-targets qemu

# Run every test that needs another target or an outside program
test-outside:
    #!/usr/bin/env bash
    set -euo pipefail
    just={{ quote(just_executable()) }}
    recipes=$("$just" --summary)
    for recipe in $recipes; do
        if [[ $recipe == test-* && $recipe != test-outside ]]; then
            echo "== just $recipe"
            "$just" "$recipe"
        fi
    done

# Check formatting, clippy's lints, rustdoc and the shell scripts, and build the portable crates for bare metal
lint: lint-metal
    tools/setup shellcheck
    shellcheck $(git grep -lE '^#!/.*sh$')
    cargo fmt --all --check
    @# That misses any file which only a macro names.
    find . -name target -prune -o -name '*.rs' -exec rustfmt --check --edition 2024 {} +
    cargo clippy --workspace --all-targets --all-features -- -D warnings
    RUSTDOCFLAGS='-D warnings' cargo doc --workspace --no-deps --lib
    cargo build --target riscv64gc-unknown-none-elf -p forth3 -p holdall-kernel
