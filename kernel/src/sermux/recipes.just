# Fuzz the serial line's frames, then its file transfers, each for this many seconds
fuzz-serial seconds="600" seed="0":
    FUZZ_SECONDS={{ quote(seconds) }} FUZZ_SEED={{ quote(seed) }} tools/run-tests --profile fuzz -p holdall-kernel --test serial_fuzz -- --nocapture
