set shell := ["bash", "-euo", "pipefail", "-c"]
set positional-arguments

import 'just/run.just'
import 'just/test.just'
import 'just/fuzz.just'
import 'just/bench.just'
import 'just/docs.just'

[private]
just := quote(just_executable())
[private]
manifest := quote(justfile_directory() / "Cargo.toml")
[private]
target-dir := absolute_path(env("CARGO_TARGET_DIR", "target"))
[private]
debug := quote(target-dir / "debug")
[private]
release := quote(target-dir / "release")
[private]
riscv := "riscv64gc-unknown-none-elf"
[private]
images := quote(target-dir / riscv / "image")

# Debian keeps fsck.fat and mkfs.fat off a user's path.
[private]
export PATH := env("PATH") + ":/usr/sbin:/sbin"

[private]
default:
    @{{ just }} --list

[private]
need +programs:
    @tools/setup "$@"
