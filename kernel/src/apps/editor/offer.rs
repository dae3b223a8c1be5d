//! The key that takes the user from `locate` to the editor.

use alloc::string::String;

use forth3::Error;

use super::session::edit_at;
use crate::{
    io::{Mode, input::await_input},
    task::{State, Vm},
};

const CONTROL_E: u8 = 0x05;

/// Any other key is left for the prompt.
pub(crate) async fn offer_edit(vm: &mut Vm, path: String, line: u32) -> Result<(), Error> {
    let (task, is_on_disk) = (vm.host(), path.starts_with('/'));
    let tty = task.tty().clone();
    if !is_on_disk || tty.mode() != Mode::Terminal || tty.is_background() {
        return Ok(());
    }
    if tty.peek().is_none() {
        task.set_state(State::Input);
        tty.write(b"\x1b[7m ^E edits it \x1b[m").await;
        await_input(task.kernel(), &tty).await;
        tty.write(b"\r\x1b[K\r").await;
    }
    if tty.peek() != Some(CONTROL_E) {
        return Ok(());
    }
    tty.try_read_byte();
    edit_at(vm, Some(path.into_bytes()), Some(line as usize)).await
}
