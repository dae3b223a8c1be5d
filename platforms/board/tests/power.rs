//! Hibernating against the clock, and when a battery is low enough for it.

use std::{cell::Cell, future::pending, rc::Rc};

use holdall_board::Advice::{CarryOn, Hibernate, Warn};
use holdall_board::{Battery, BatteryWatch, hibernate_or_switch_off};
use holdall_kernel::Power;
use holdall_kernel::fs::{self, BlockDevice, DeviceError, Fat, Medium, RamDisk};
use holdall_kernel::testing::Machine;

/// It never finishes a write.
struct Stuck(RamDisk);

impl BlockDevice for Stuck {
    async fn connect(&mut self) -> Result<Medium, DeviceError> {
        self.0.connect().await
    }

    async fn read(&mut self, first: u64, buf: &mut [u8]) -> Result<(), DeviceError> {
        self.0.read(first, buf).await
    }

    async fn write(&mut self, _: u64, _: &[u8]) -> Result<(), DeviceError> {
        pending().await
    }

    async fn flush(&mut self) -> Result<(), DeviceError> {
        Ok(())
    }
}

fn machine_with(card: impl BlockDevice + 'static) -> Machine {
    let machine = Machine::new();
    fs::mount(machine.kernel(), Fat::new(machine.kernel(), card));
    machine
}

#[test]
fn a_save_that_takes_too_long_is_given_up_within_the_keyboards_grace() {
    let machine = machine_with(Stuck(RamDisk::formatted(8 << 20)));
    let complaint = Rc::new(Cell::new(String::new()));
    let note = Rc::clone(&complaint);
    hibernate_or_switch_off(machine.kernel(), move |error| note.set(error.to_string()));
    machine.run_until(|| machine.power() == Some(Power::Off));
    assert_eq!(complaint.take(), "cannot hibernate: it takes too long");
    assert!(machine.kernel().now().as_micros() <= 30_000_000);
}

#[test]
fn switching_off_meanwhile_waits_for_the_image() {
    let card = RamDisk::formatted(8 << 20);
    let machine = machine_with(card.clone());
    let kernel = machine.kernel().clone();
    hibernate_or_switch_off(&kernel, |error| panic!("{error}"));
    machine.block_on(async move { kernel.power(Power::Off).await });

    let next = machine_with(card);
    let files = fs::FileSystem::of(next.kernel()).unwrap();
    let image = fs::Path::root().join("hibernate.img").unwrap();
    assert!(
        next.block_on(async move { files.metadata(&image).await })
            .is_ok()
    );
}

#[test]
fn it_takes_two_low_readings_that_are_credible_and_not_rising() {
    for (readings, advice) in [
        ([3260, 3250, 3250], [CarryOn, Warn, Hibernate]),
        ([3200, 3400, 3200], [Warn, CarryOn, Warn]),
        ([3100, 3150, 3150], [Warn, CarryOn, Hibernate]),
        ([0, 0, 0], [CarryOn; 3]),
    ] {
        let mut watch = BatteryWatch::default();
        let given = readings.map(|millivolts| watch.note(Battery { millivolts }));
        assert_eq!(given, advice, "{readings:?}");
    }
}
