//! The calendar and the power switch, at the moments that only a mock can pick.

use std::num::NonZeroU8;
use std::rc::Rc;
use std::time::Duration;

use holdall_beepy_drivers::keyboard::Outlook;
use holdall_kernel::Clock as _;

use crate::rig::{Rig, V3};

/// From the second to the year.
const OLD_YEAR: [u8; 6] = [59, 59, 23, 31, 12, 126];
const NEW_YEAR: [u8; 6] = [0, 0, 0, 1, 1, 127];
const NEW_YEAR_SECONDS: u64 = 1_798_761_600;

fn time_found(calendar: [u8; 6], tick: Option<(usize, [u8; 6])>) -> Option<u64> {
    let rig = Rig::unstarted(V3);
    rig.firmware.borrow_mut().calendar = calendar;
    rig.firmware.borrow_mut().tick = tick;
    rig.wait(10);
    rig.machine.kernel().unix_time()
}

#[test]
fn a_new_year_between_any_two_reads_gives_the_time_before_it_or_after() {
    for reads in 0..10 {
        let expected = NEW_YEAR_SECONDS - u64::from(reads >= 7);
        let found = time_found(OLD_YEAR, Some((reads, NEW_YEAR)));
        assert_eq!(found, Some(expected), "after {reads} reads");
    }
}

#[test]
fn only_a_real_date_from_1970_to_2099_sets_the_time() {
    for (calendar, expected) in [
        ([0, 0, 0, 1, 1, 70], Some(0)),
        ([0, 0, 0, 29, 2, 100], Some(951_782_400)),
        ([59, 59, 23, 31, 12, 199], Some(4_102_444_799)),
        ([59, 59, 23, 31, 12, 69], None),
        ([0, 0, 0, 1, 1, 200], None),
        ([0, 0, 0, 29, 2, 127], None),
        ([0, 0, 0, 1, 0, 127], None),
        ([0, 0, 24, 1, 1, 127], None),
        ([60, 0, 0, 1, 1, 127], None),
        ([0; 6], None),
        ([255; 6], None),
    ] {
        assert_eq!(time_found(calendar, None), expected, "{calendar:?}");
    }
}

#[test]
fn a_setting_that_is_dropped_half_way_is_finished_by_the_driver() {
    for transfers in 0..7 {
        let rig = Rig::new(V3);
        rig.firmware.borrow_mut().hang_after = Some(transfers);
        let (clock, kernel) = (rig.clock.clone(), rig.machine.kernel().clone());
        let was_dropped = rig.machine.block_on(async move {
            let set = clock.set(NEW_YEAR_SECONDS);
            kernel.timeout(Duration::from_millis(1), set).await.is_err()
        });
        assert!(was_dropped);
        rig.wait(200);
        assert_eq!(rig.firmware.borrow().calendar, NEW_YEAR);
    }
}

#[test]
fn a_write_that_is_cut_short_neither_changes_a_wake_up_nor_cancels_it() {
    const WAKE_AFTER: u8 = 0x24;
    const DRIVER_LOADED: u8 = 0x2d;
    let minutes = NonZeroU8::new(90).unwrap();
    for register in [WAKE_AFTER, DRIVER_LOADED] {
        let rig = Rig::new(V3);
        rig.firmware.borrow_mut().writes.clear();
        rig.firmware.borrow_mut().cut_write = Some(register);
        let controller = Rc::clone(&rig.controller);
        let outlook = rig
            .machine
            .block_on(async move { controller.lock().await.switch_off(Some(minutes)).await });
        assert_eq!(outlook, Outlook::Wake(minutes));
        let firmware = rig.firmware.borrow();
        assert_eq!(firmware.cut_write, None);
        assert_eq!(firmware.registers[&WAKE_AFTER], 90);
        assert!(!firmware.writes.contains(&(register, 1)));
    }
}
