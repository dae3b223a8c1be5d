//! Stands in for the word that the images have from their processor.

use forth3::Error;
use holdall_kernel::Vm;

holdall_kernel::words! {
    pub(crate) static WORDS: "cpu" {
        "cpu::instructions" "( -- ud )" "A stand-in: one for each nanosecond since boot, as at 1 GHz." => instructions,
    }
}

fn instructions(vm: &mut Vm) -> Result<(), Error> {
    vm.push_double(vm.host().kernel().now().as_nanos().cast_signed())
}
