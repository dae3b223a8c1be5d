//! Checks cards with programs that are not ours: `just test-beepy-sd`.

mod common;

use std::process::Command;

use holdall_qemu_tests::output_of;

use common::{Folder, IMAGE, spl};

impl Folder {
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        let output = output_of(shell.args(["-ec", script]).current_dir(&self.0));
        String::from_utf8(output).unwrap()
    }

    fn with_card() -> Self {
        let folder = Self::new(&spl(80 << 10));
        folder.succeeds("", "Made");
        folder
    }

    /// Puts files on the first partition of `card`, has it updated, and finds them whole.
    #[track_caller]
    fn assert_update_keeps_files(&self, card: &str, flags: &str) {
        let volume = format!("{card}@@32M");
        self.shell(&format!(
            "seq 300000 >big; mmd -i {volume} ::games; mcopy -i {volume} big '::games/A long name'"
        ));
        self.write("image", &vec![0x5a; 11 << 20]);
        self.succeeds(&format!("--output {card} {flags}"), "Updated");
        self.shell(&format!(
            "mcopy -i {volume} '::games/A long name' - | cmp - big
             dd if={card} of=volume bs=1M skip=32 conv=sparse; fsck.fat -n volume"
        ));
        assert!(self.firmware(card, 176) == self.read("image"));
    }

    /// What `dumpimage` extracts from the FIT at `sector`, which is left in the file `fit`.
    fn firmware(&self, card: &str, sector: u32) -> Vec<u8> {
        self.shell(&format!(
            "dd if={card} of=fit bs=12M count=1 skip={sector}b iflag=skip_bytes
             dumpimage -T flat_dt -p 0 -o firmware fit"
        ));
        self.read("firmware")
    }
}

#[test]
fn dumpimage_finds_holdall_behind_a_loader_that_mkimage_made() {
    let folder = Folder::new(&[0x13; 81_000]);
    folder.shell(
        "mkimage -T sunxi_egon -A riscv -n board -d loader spl
         mkimage -T sunxi_egon -A arm -n board -d loader arm
         dd if=spl of=download bs=512 seek=256; truncate -s 4M download; gzip download",
    );
    folder.fails("--loader arm", "ARM");
    folder.succeeds("--loader download.gz", "sector 176");
    assert_eq!(folder.firmware("card", 176), [IMAGE, &[0; 3]].concat());
    let listing = folder.shell("dumpimage -l fit");
    let listing = Vec::from_iter(listing.split_whitespace()).join(" ");
    for line in [
        "Image 0 (holdall)",
        "Type: Firmware Compression: uncompressed",
        "Architecture: RISC-V OS: U-Boot Load Address: 0x40000000",
        "Default Configuration: 'holdall'",
        "Firmware: holdall",
    ] {
        assert!(listing.contains(line), "{line}: {listing}");
    }
}

#[test]
fn files_outlast_an_update() {
    Folder::with_card().assert_update_keeps_files("card", "--loader card");
}

#[test]
fn files_outlast_an_update_on_a_partition_that_was_grown_and_reformatted() {
    let folder = Folder::with_card();
    folder.shell(
        "truncate -s 100M card; echo ', +' | sfdisk -N 1 card
         mkfs.fat -F 32 --offset 65536 card",
    );
    let table = folder.shell("sfdisk -d card");
    folder.assert_update_keeps_files("card", "");
    assert_eq!(folder.shell("sfdisk -d card"), table);
}

#[test]
fn a_card_that_was_laid_out_anew_is_refused_though_holdall_is_still_on_it() {
    for (script, cause) in [
        (
            "echo 2048,,c | sfdisk card; mkfs.fat --offset 2048 card",
            "partition at 1024 KiB",
        ),
        ("echo 'label: gpt' | sfdisk card", "GPT"),
        ("mkfs.fat card", "no longer has a partition table"),
        ("mformat -i card -T 98304 ::", "partition at 0 KiB"),
        ("mkfs.exfat card", "no longer has a partition table"),
    ] {
        let folder = Folder::with_card();
        folder.shell(script);
        folder.spares("card", "", cause);
    }
}

/// A block device on a file.
struct LoopDevice(String);

impl LoopDevice {
    fn on(folder: &Folder, arguments: &str) -> Self {
        let name = folder.shell(&format!("losetup --find --show {arguments}"));
        Self(name.trim().into())
    }
}

impl Drop for LoopDevice {
    fn drop(&mut self) {
        output_of(Command::new("losetup").args(["--detach", &self.0]));
    }
}

#[test]
#[ignore = "needs the right to make a loop device"]
fn a_used_device_is_erased_only_on_request_and_then_updated() {
    for size in [16, 600] {
        let folder = Folder::new(&spl(80 << 10));
        folder.write("disk", &vec![0xee; 64 << 20]);
        folder.shell("truncate -s 640M disk; printf 'label: gpt\\n,,\\n' | sfdisk disk");
        let device = LoopDevice::on(&folder, "disk");
        let output = format!("--output {}", device.0);
        let start = || folder.shell(&format!("head -c 64M {} | cksum", device.0));
        let before = start();
        folder.fails(&output, "--erase");
        folder.fails(&format!("{output} --erase --size 609"), "would need 641");
        assert_eq!(start(), before);
        folder.succeeds(&format!("{output} --erase --size {size}"), "Made");
        let tables = folder.shell(&format!("wipefs --noheadings -O TYPE {}", device.0));
        assert_eq!(tables.trim(), "dos");
        folder.assert_update_keeps_files(&device.0, &format!("--loader {}", device.0));
    }
}

#[test]
#[ignore = "needs the right to make a loop device"]
#[cfg(target_os = "linux")]
fn a_device_that_is_in_use_is_refused() {
    use std::os::unix::fs::OpenOptionsExt;

    let folder = Folder::with_card();
    let device = LoopDevice::on(&folder, "card");
    // A mount claims its device in the same way.
    let exclusive = rustix::fs::OFlags::EXCL.bits().cast_signed();
    let mut options = std::fs::File::options();
    let _claim = options.read(true).custom_flags(exclusive).open(&device.0);
    folder.spares("card", &format!("--output {} --erase", device.0), "unmount");
}

#[test]
#[ignore = "needs the right to make a loop device"]
fn a_write_protected_device_is_named_as_such() {
    let folder = Folder::with_card();
    let device = LoopDevice::on(&folder, "--read-only card");
    folder.fails(&format!("--output {}", device.0), "write-protected");
}
