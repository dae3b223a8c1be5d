//! The words for time.

use forth3::{Error, ThrowCode};

use crate::{
    rt::Duration,
    task::{self, State, Vm, Wait},
};

crate::words! {
    pub(crate) static WORDS: "time" {
        "time::us" "( -- ud )" "Microseconds since boot." => microseconds,
        "time::ms" "( -- u )" "Milliseconds since boot; it wraps after 49 days." => milliseconds,
        "sleep::us" "( n -- )" "Suspend this task for n microseconds." => |vm| sleep(vm, Duration::from_micros),
        "sleep::ms" "( n -- )" "Suspend this task for n milliseconds." => |vm| sleep(vm, Duration::from_millis),
        "sleep::s" "( n -- )" "Suspend this task for n seconds." => |vm| sleep(vm, Duration::from_secs),
    }
}

pub(super) fn pop_duration(vm: &mut Vm, unit: fn(u64) -> Duration) -> Result<Duration, Error> {
    let negative = |_| Error::new(ThrowCode::INVALID_ARGUMENT, "a time cannot be negative");
    u64::try_from(vm.pop()?).map(unit).map_err(negative)
}

fn sleep(vm: &mut Vm, unit: fn(u64) -> Duration) -> Result<(), Error> {
    let duration = pop_duration(vm, unit)?;
    begin_sleep(vm, duration);
    task::end_slice(vm);
    Ok(())
}

pub(crate) fn begin_sleep(vm: &mut Vm, duration: Duration) {
    task::prepare_to_rest(vm);
    let task = vm.host_mut();
    task.set_state(State::Sleeping);
    task.wait = Some(Wait::Timer(task.kernel().sleep(duration)));
}

/// What a thawed task adds to the machine's time, so that its own has no gap.
#[cfg(feature = "freeze")]
#[derive(Clone, Copy)]
pub(crate) struct ClockShift(pub(crate) u64);

#[cfg(feature = "freeze")]
impl task::TaskLocal for ClockShift {
    fn inherit(&self) -> Option<Self> {
        Some(*self)
    }
}

fn micros_since_boot(task: &task::Task) -> u64 {
    let shift = cfg_select! {
    feature = "freeze" => task.local().map_or(0, |ClockShift(it)| *it).wrapping_add(task.kernel().tasks().earlier_micros.get()),
    _ => 0,
    };
    task.kernel().now().as_micros().wrapping_add(shift)
}

fn microseconds(vm: &mut Vm) -> Result<(), Error> {
    let micros = micros_since_boot(vm.host());
    vm.push_double(micros.cast_signed())
}

fn milliseconds(vm: &mut Vm) -> Result<(), Error> {
    let millis = micros_since_boot(vm.host()) / 1000;
    vm.push(millis as i32)
}
