# Send random output to the terminal, and random keys to both editors
fuzz-console seconds="600":
    FUZZ_SECONDS={{ quote(seconds) }} tools/run-tests --profile fuzz -p holdall-kernel --test console fuzz:: -- --nocapture --test-threads 3

# Time a key in the editor, in files of 1 KB to 1 MB
bench-editor:
    cargo run --release -p holdall-kernel --example editor_speed
