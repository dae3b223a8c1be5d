//! The words for the time of day.

use alloc::format;
use core::ops::RangeInclusive;

use chrono::{DateTime, Datelike, NaiveDate};
use forth3::{Error, ThrowCode};

use super::print_line;
use crate::task::Vm;

/// The Beepy's clock takes 2100 for a leap year.
const YEARS: RangeInclusive<u32> = 1970..=2099;

crate::words! {
    pub(crate) static WORDS: "time" {
    } async {
        "date" "( -- )" "Show the local date and time." => date,
        "time::set" "( second minute hour day month year -- )" "Set the local time, in the order of time&date." => set,
    }
}

async fn date(vm: &mut Vm) -> Result<(), Error> {
    let seconds = vm.host().kernel().local_time();
    let now = seconds.and_then(|seconds| DateTime::from_timestamp(seconds.try_into().ok()?, 0));
    let line = match now {
        Some(now) => format!("{} {}", now.weekday(), now.naive_utc()),
        None => "The clock is not set. See: help time::set".into(),
    };
    print_line(vm.host_mut(), line).await;
    Ok(())
}

async fn set(vm: &mut Vm) -> Result<(), Error> {
    let year = pop_within(vm, "a year", YEARS)?;
    let month = pop_within(vm, "a month", 1..=12)?;
    let first = NaiveDate::from_ymd_opt(year.cast_signed(), month, 1);
    let first = first.ok_or(ThrowCode::INVALID_ARGUMENT)?;
    let days = 1..=first.num_days_in_month().into();
    let day = pop_within(vm, "a day of that month", days)?;
    let hour = pop_within(vm, "an hour", 0..=23)?;
    let minute = pop_within(vm, "a minute", 0..=59)?;
    let second = pop_within(vm, "a second", 0..=59)?;

    let days = u64::from(first.to_epoch_days().cast_unsigned() + day - 1);
    let local_time = ((days * 24 + u64::from(hour)) * 60 + u64::from(minute)) * 60;
    let local_time = local_time + u64::from(second);
    let kernel = vm.host().kernel();
    match kernel.clock() {
        Some(clock) => clock.set(local_time).await?,
        None => kernel.set_local_time(local_time),
    }
    Ok(())
}

fn pop_within(vm: &mut Vm, what: &str, range: RangeInclusive<u32>) -> Result<u32, Error> {
    let number = vm.pop()?;
    let found = u32::try_from(number).ok().filter(|it| range.contains(it));
    found.ok_or_else(|| {
        let message = format!(
            "{what} is {} to {}, not {number}",
            range.start(),
            range.end()
        );
        Error::new(ThrowCode::INVALID_ARGUMENT, message)
    })
}
