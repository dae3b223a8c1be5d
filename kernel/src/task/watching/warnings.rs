//! The checker's findings, for a prompt or the editor.

use alloc::vec::Vec;

use forth3::{Checker, Finding};

use crate::task::Vm;

#[derive(Default)]
pub(crate) struct Warnings(Checker);

impl Warnings {
    /// What is defined from now on is to be checked, with any definition that is open.
    pub(crate) fn start(&mut self, vm: &Vm) {
        if !vm.is_defining() {
            self.0.skip_existing(vm);
        }
    }

    /// Gives none if `warnings` is off.
    pub(crate) fn take(&mut self, vm: &Vm) -> Vec<Finding> {
        let findings = vm.wants_warnings().then(|| self.0.check(vm));
        findings.unwrap_or_default()
    }
}
