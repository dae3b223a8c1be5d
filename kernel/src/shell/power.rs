//! The words that stop the machine.

use core::future::pending;

use forth3::Error;

use super::boot::allow_rescue;
use crate::{rt::Power, task::Vm};

crate::words! {
    pub(crate) static WORDS: "system" {
    } async {
        "poweroff" "( -- )" "Flush the disk and switch off." => |vm| stop(vm, Power::Off),
        "reboot" "( -- )" "Flush the disk and restart." => |vm| stop(vm, Power::Reboot),
    }
}

async fn stop(vm: &mut Vm, action: Power) -> Result<(), Error> {
    allow_rescue(vm.host()).await;
    let kernel = vm.host().kernel().clone();
    // In a job of its own, so that no Ctrl-C or kill leaves it half done.
    let stopping = async move { kernel.power(action).await };
    vm.host().kernel().spawn("power", stopping);
    pending().await
}
