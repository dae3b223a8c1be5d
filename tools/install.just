# Install the commands from git and from packaged crates, and try them; --debug is quicker
check-install *options:
    tools/check-install {{ options }}

# Build every published crate from its package alone, with its tests, and run its doc tests
test-packages:
    #!/usr/bin/env bash
    set -euo pipefail
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    tools/unpack-crates "$scratch"
    cp Cargo.lock "$scratch"
    cd "$scratch"
    printf '[workspace]\nresolver = "3"\nmembers = ["crates/*"]\n' >Cargo.toml
    # As in our own manifest, so that dependencies are not compiled again.
    printf '[profile.dev]\ndebug = "line-tables-only"\npackage."*".debug = false\n' >>Cargo.toml
    export CARGO_TARGET_DIR={{ quote(target-dir) }}
    cargo check --workspace --all-targets
    {{ quote(justfile_directory() / "tools/run-tests") }} --workspace --doc
