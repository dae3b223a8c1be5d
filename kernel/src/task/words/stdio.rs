//! The words with which a parent stands in for a child's terminal.

use alloc::rc::Rc;
use core::fmt;

use forth3::Error;
use maitake_sync::Mutex;

use super::{BYTES_PER_FUEL, pop_object, push_size, task::fork};
use crate::{
    io::Tty,
    io::{Mode, TtyDevice, tty},
    task::Task,
    task::{Charge, Fault, Object, State, Vm, attend},
};

crate::words! {
    pub(crate) static WORDS: "stdio" {
        "task::stdio" "( x1..xn n xt -- task stdio )" "Like task::fork, but the child's input and output go through stdio." => start,
        "stdio::close" "( stdio -- )" "End the child's input. Its output can still be read." => close,
    } async {
        "stdio::write" "( addr len stdio -- )" "Feed the child's input, waiting for room." => write,
        "stdio::read" "( addr size stdio -- len )" "Wait for some of the child's output; 0 once it has ended." => read,
    }
}

/// The parent's end. When it closes, the child reads the end of its input and
/// what it prints is thrown away.
pub(in crate::task) struct Stdio {
    pub(in crate::task) device: TtyDevice,
    /// Tasks that share the handle take turns.
    reading: Mutex<()>,
    writing: Mutex<()>,
    _charge: Charge,
}

impl Stdio {
    /// With the child's end.
    pub(in crate::task) fn new(parent: &Task) -> Result<(Self, Tty), Error> {
        let sizes = *parent.kernel().sizes();
        let charge = parent.charge(sizes.console())?;
        let (console, device) = tty::pair(Mode::Plain, parent.tty().size());
        console.fit(&sizes);
        device.ignore_breaks();
        device.output().preallocate();
        let (reading, writing) = (Mutex::new(()), Mutex::new(()));
        Ok((
            Self {
                device,
                reading,
                writing,
                _charge: charge,
            },
            console,
        ))
    }
}

impl Object for Stdio {
    const KIND: &'static str = "stdio";

    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes to read", self.device.output().len())
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.device.hang_up();
    }
}

fn start(vm: &mut Vm) -> Result<(), Error> {
    let (stdio, console) = Stdio::new(vm.host())?;
    fork(vm, vm.host().streams.piped(console, stdio.device.clone()))?;
    let handle = vm.host_mut().bag.insert(Rc::new(stdio));
    vm.push(handle)
}

fn close(vm: &mut Vm) -> Result<(), Error> {
    pop_object::<Stdio>(vm)?.device.close_input();
    Ok(())
}

async fn write(vm: &mut Vm) -> Result<(), Error> {
    let handle = vm.pop()?;
    let stdio = vm.host().object::<Stdio>(handle)?;
    let most_queued = vm.host().kernel().sizes().console();
    // The queue was charged for at the start, but only now does it take the memory.
    vm.host().admit_to_heap(most_queued)?;
    vm.host().set_state(State::Sending);
    vm.host().allow_restart();
    let (mut len, mut address) = (vm.pop()?, vm.pop()?);
    vm.bytes(address, len)?;
    let _turn = attend(vm, stdio.writing.lock()).await;
    loop {
        let fed = stdio.device.try_feed(vm.bytes(address, len)?);
        let fed = fed.map_err(|_| Fault::InputClosed)?;
        (address, len) = (address + fed as i32, len - fed as i32);
        if len == 0 {
            // It has waited between one queueful and the next.
            vm.host_mut().spend(fed / 8);
            return Ok(());
        }
        // If the word is run again, it finds the rest where its arguments were.
        [address, len, handle]
            .into_iter()
            .try_for_each(|cell| vm.push(cell))?;
        (0..3).try_for_each(|_| vm.pop().map(drop))?;
        attend(vm, stdio.device.feedable()).await;
    }
}

async fn read(vm: &mut Vm) -> Result<(), Error> {
    let stdio = pop_object::<Stdio>(vm)?;
    let (size, address) = (vm.pop()?, vm.pop()?);
    vm.host().set_state(State::Receiving);
    vm.host().allow_restart();
    let mut len = 0;
    if !vm.bytes_mut(address, size)?.is_empty() {
        let _turn = attend(vm, stdio.reading.lock()).await;
        attend(vm, stdio.device.output().readable()).await;
        len = stdio.device.output().try_read(vm.bytes_mut(address, size)?);
    }
    vm.host_mut().spend(len / BYTES_PER_FUEL);
    push_size(vm, len)
}
