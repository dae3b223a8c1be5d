//! The controller's calendar registers.
//!
//! They count months from 1 and years from 1900. The Linux driver counts months from 0, but the
//! firmware passes them unchanged to a clock that refuses month 0. It works out the weekday itself.

use core::ops::RangeInclusive;

use chrono::{DateTime, Datelike, NaiveDate, Timelike};
use embedded_hal_async::i2c::I2c;

use super::controller::{Controller, Register};

const FIRST_YEAR: i32 = 1900;
/// The clock would take 2100 for a leap year.
const YEARS: RangeInclusive<i32> = 1970..=2099;

/// What the registers hold, in the order of [`Fields::REGISTERS`].
#[derive(Clone, Copy)]
pub(super) struct Fields([u8; 6]);

impl Fields {
    const REGISTERS: [Register; 6] = [
        Register::Year,
        Register::Month,
        Register::Day,
        Register::Hour,
        Register::Minute,
        Register::Second,
    ];

    /// The clock cannot be stopped, but it takes this date, which is outside [`YEARS`].
    pub(super) const UNSET: Self = Self([0, 1, 1, 0, 0, 0]);

    pub(super) fn at(local_time: u64) -> Self {
        let time = i64::try_from(local_time).ok();
        let time = time.and_then(|seconds| DateTime::from_timestamp(seconds, 0));
        let Some(time) = time.filter(|time| YEARS.contains(&time.year())) else {
            return Self::UNSET;
        };
        let year = (time.year() - FIRST_YEAR).cast_unsigned();
        let (hour, minute, second) = (time.hour(), time.minute(), time.second());
        Self([year, time.month(), time.day(), hour, minute, second].map(|field| field as u8))
    }

    /// Until the clock has been set, the firmware answers with whatever is on its stack.
    fn local_time(self) -> Option<u64> {
        let [year, month, day, hour, minute, second] = self.0.map(u32::from);
        let year = Some(FIRST_YEAR + year.cast_signed()).filter(|year| YEARS.contains(year))?;
        let time = NaiveDate::from_ymd_opt(year, month, day)?.and_hms_opt(hour, minute, second)?;
        time.and_utc().timestamp().try_into().ok()
    }
}

impl<B: I2c> Controller<B> {
    /// Seconds since 1970, if the clock has been set.
    pub(super) async fn read_calendar(&mut self) -> Result<Option<u64>, B::Error> {
        // The fields are read one by one, so a new minute spoils a reading, but not the next too.
        for _ in 0..2 {
            let [second_before] = self.read(Register::Second).await?;
            let mut fields = [0; 6];
            for (field, register) in fields.iter_mut().zip(Fields::REGISTERS) {
                [*field] = self.read(register).await?;
            }
            let [.., second] = fields;
            if second >= second_before {
                return Ok(Fields(fields).local_time());
            }
        }
        Ok(None)
    }

    /// The clock takes all the fields at the last step, or none.
    pub(super) async fn write_calendar(&mut self, fields: Fields) -> Result<(), B::Error> {
        for (register, field) in Fields::REGISTERS.into_iter().zip(fields.0) {
            self.insist(register, field).await?;
        }
        self.insist(Register::CommitTime, 1).await
    }
}
