# Feed random and damaged formulas to the library, the Forth word and the WebAssembly emitter
fuzz-formula seconds="600" seed="1":
    FUZZ_SECONDS={{ quote(seconds) }} FUZZ_SEED={{ quote(seed) }} tools/run-tests --profile fuzz -p forth3-cli --test formulas fuzz -- --nocapture
