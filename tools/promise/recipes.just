# The commit of every release. To hold all later work to a new one, add it here.
releases := "a2827d4"

# Check today's words, flags, recipes, disks, history and wire protocol against every release
test-promise:
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup qemu mtools
    just={{ quote(just_executable()) }}
    target={{ quote(target-dir) }}
    BEEPY_IMAGE=$("$just" beepy-image | tail -n 1)
    commands=(-p holdall -p holdall-link -p forth3-cli)
    cargo build "${commands[@]}" -p beepy-emu
    export BEEPY_IMAGE JUST=$just TODAY=$target/debug PATH=$PATH:/usr/sbin:/sbin
    for release in {{ releases }}; do
        RELEASE=$("$just" release-source "$release")
        export RELEASE
        # In a target folder that both shared, cargo would take one's crates for the other's.
        (cd "$RELEASE" && cargo build --locked --target-dir target --config profile.dev.debug=false "${commands[@]}")
        tools/run-tests -p holdall-promise --features outside-tests
    done

# Check the published crates' Rust API against every release
test-semver:
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup rust-targets semver-checks
    for release in {{ releases }}; do
        source=$({{ quote(just_executable()) }} release-source "$release")
        # Left to the version numbers, it would allow any break from 0.1 to 0.2.
        check=(cargo semver-checks --baseline-root "$source" --release-type minor)
        "${check[@]}" --workspace
        # With the tool's own cap, cargo misses the warnings that say which crate types a target lacks.
        RUSTFLAGS=--cap-lints=warn "${check[@]}" --package forth3-native --target riscv64gc-unknown-none-elf
    done

# Take a release's source out of git, and print its path
[private]
release-source commit:
    #!/usr/bin/env bash
    set -euo pipefail
    source={{ quote(target-dir / "releases" / commit) }}
    mkdir -p "$source"
    git archive {{ quote(commit) }} | tar -x -C "$source"
    echo "$source"
