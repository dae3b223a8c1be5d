//! The header's pins, through Linux's own driver and QEMU's model of a Pi's GPIO controller.

use holdall_linux_tests::Machine;

use crate::{
    assert_has,
    beepy::{forth, refused},
    boot,
};

#[test]
fn pins_are_driven_and_read() {
    let guest = &mut boot(Machine::RaspberryPi, "armhf", "maxcpus=1 console=ttyS1");
    guest.run("pretend-beepy");
    guest.run("mount -t debugfs none /sys/kernel/debug");
    let code = "true 12 gpio::write  false 40 gpio::write  12 gpio::read .  40 gpio::read .  \
                false 12 gpio::write  true 40 gpio::write  12 gpio::read .  40 gpio::read .";
    assert_eq!(forth(guest, code), "-1 0 0 -1");

    // Linux's own account of the lines, while Holdall holds them.
    let code = "true 12 gpio::write  13 gpio::pull_up  button::down? drop  9999999 ms";
    guest.run(&format!("holdall --headless -e '{code}' &"));
    guest.await_output("grep -c holdall /sys/kernel/debug/gpio", "3");
    let held = guest.run("grep holdall /sys/kernel/debug/gpio | tr -d ' '");
    let wanted = [
        "(GPIO17|holdall)in",
        "(GPIO18|holdall)outhi",
        "(GPIO27|holdall)in",
    ];
    assert_has(&held, &wanted);
    let (_, busy) = guest.attempt("holdall --headless -e '12 gpio::input'");
    assert_has(&busy, &["another program has GPIO18"]);

    refused(guest, "15 gpio::input", &["gpiochip0: permission", "gpio,"]);
    // QEMU has no model of the I2C controller, so a transfer cannot be tried.
    refused(guest, "$50 i2c::probe", &["/dev/i2c-1: permission", "i2c,"]);
    guest.run("rmmod i2c-dev");
    refused(
        guest,
        "$50 i2c::probe",
        &["/dev/i2c-1 is missing", "modprobe"],
    );
}
