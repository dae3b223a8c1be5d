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

fn microseconds(vm: &mut Vm) -> Result<(), Error> {
    let micros = vm.host().kernel().now().as_micros();
    vm.push_double(micros.cast_signed())
}

fn milliseconds(vm: &mut Vm) -> Result<(), Error> {
    let millis = vm.host().kernel().now().as_millis();
    vm.push(millis as i32)
}
