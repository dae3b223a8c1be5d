[private]
forth3-release := "cargo run --quiet --release --manifest-path " + quote(justfile_directory() / "Cargo.toml") + " -p forth3-cli --"

# Run a checkout of gerryjackson/forth2012-test-suite, with any further flags for forth3
conformance DIR *FLAGS:
    #!/usr/bin/env bash
    set -euo pipefail
    cd {{ quote(invocation_directory()) }}
    suite={{ quote(DIR) }}
    [[ -f $suite/runtests.fth ]] || suite=$suite/src
    [[ -f $suite/runtests.fth ]] || { echo "there is no runtests.fth in "{{ quote(DIR) }}" or its src" >&2; exit 2; }
    # The tests write files, so they run in a copy.
    copy=$(mktemp -d)
    trap 'rm -rf "$copy"' EXIT
    cp -R "$suite/." "$copy"
    chmod -R u+w "$copy"
    cd "$copy"
    echo "a line for accept" | {{ forth3-release }} {{ FLAGS }} runtests.fth >log
    sed -n '/Error Report/,/^Total/p' log
    (cd fp && {{ forth3-release }} {{ FLAGS }} runfptests.fth) >>log
    if grep -aE 'INCORRECT|WRONG NUMBER|NUMBER OF FLOAT|#ERRORS: [1-9]|^Error #' log; then exit 1; fi
    grep -aqE '^Total +0 *$' log
    grep -a 'No failures, defects nor flaws' log
    grep -a 'FP tests finished' log

# Run the standard tests that Debian's gforth installs
test-gforth:
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup gforth
    tests=$(dirname "$(find /usr/share/gforth /usr/local/share/gforth -name coretest.fs 2>/dev/null | head -n 1)")
    log=$(echo | cargo run --quiet -p forth3-cli -- "$tests"/{tester,coretest,coreext,postpone,dbltest,string,deferred,float}.fs -e 'cr .( Reached the end.) { 1 -> 2 }')
    complaints='INCORRECT|WRONG NUMBER'
    if grep -aE "$complaints" <<<"${log%%Reached the end.*}"; then exit 1; fi
    # The last test is wrong on purpose, to show that a failure would be noticed.
    [[ $log =~ Reached\ the\ end.*($complaints) ]]
    echo "Gforth's tests pass."

# Write docs/glossary.md from the words' declarations
glossary:
    WRITE_GLOSSARY=1 tools/run-tests -p forth3 --test words the_glossary

# Run random soup of every built-in word
fuzz-words SECONDS="600":
    FUZZ_SECONDS={{ SECONDS }} tools/run-tests --profile fuzz -p forth3 --test words fuzz

# Time start-up beside gforth-fast, and compile 10,000 and 100,000 definitions
bench-compile:
    #!/usr/bin/env bash
    set -euo pipefail
    tools/setup gforth
    cargo build --quiet --release -p forth3-cli
    for forth in "${CARGO_TARGET_DIR:-target}/release/forth3" gforth-fast; do
        TIMEFORMAT="1,000 runs of $(basename "$forth") -e bye: %R s elapsed, %U s user, %S s system"
        time for _ in {1..1000}; do "$forth" -e bye; done
    done
    cargo run --quiet --release -p forth3 --example compile-speed
