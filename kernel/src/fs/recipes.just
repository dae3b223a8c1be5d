# Check disk images against fsck.fat, mkfs.fat and mtools
test-disks:
    tools/setup mtools
    PATH="$PATH:/usr/sbin:/sbin" tools/run-tests -p holdall-kernel --features disk-tools --test disk-tools

# Make random calls on damaged and sound FAT images
fuzz-disks seconds="600" seed="0":
    FUZZ_SECONDS={{ quote(seconds) }} FUZZ_SEED={{ quote(seed) }} tools/run-tests --profile fuzz -p holdall-kernel --test files fuzz:: -- --nocapture

# Time the same work on a FAT image at one size and at ten times that size
bench-disks: (bench-growth "fat/")
