//! The words that choose how a task's code is run.

use forth3::{Error, ThrowCode};

use crate::task::Vm;

/// A new engine will compile the busy words afresh, and compiling burns no fuel itself.
const RECOMPILING_COST: usize = 5000;

crate::words! {
    pub(crate) static WORDS: "engine" {
        "engine::native" "( -- )" "Compile busy words to machine code, in this task and its later children." => native,
        "engine::interpreter" "( -- )" "Only interpret, likewise." => interpreter,
    }
}

fn native(vm: &mut Vm) -> Result<(), Error> {
    let absent = || Error::new(ThrowCode::UNSUPPORTED, "this machine has no native engine");
    let engine = vm.host().kernel().engine().ok_or_else(absent)?;
    vm.set_engine(Some(engine));
    vm.host_mut().spend(RECOMPILING_COST);
    Ok(())
}

fn interpreter(vm: &mut Vm) -> Result<(), Error> {
    vm.set_engine(None);
    Ok(())
}
