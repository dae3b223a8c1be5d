# Compare the forth3 command's CPU time for printing with gforth-fast's
bench-command:
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup gforth
    cargo build --quiet --release -p forth3-cli
    for forth in "${CARGO_TARGET_DIR:-target}/release/forth3" gforth-fast; do
        TIMEFORMAT="3,000,000 lines, $(basename "$forth"): %U s user, %S s system"
        time "$forth" -e ': print 3000000 0 do ." line " i . cr loop ; print bye' >/dev/null
    done

# Compare random reads, writes and seeks through the forth3 command with a model of the file
fuzz-command SECONDS="600":
    FUZZ_SECONDS={{ SECONDS }} tools/run-tests --profile fuzz -p forth3-cli --test command random
