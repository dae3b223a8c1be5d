//! Gives the debugger a host's terminal.

use super::Terminal;
use crate::{
    debugger,
    error::Result,
    line::{Decoder, Input, Key},
    machine::{Machine, sight::Stage},
};

/// Draws, or else takes a key. The host writes the output between the two.
pub(super) async fn serve(machine: &mut Machine, terminal: &mut impl Terminal) -> Result {
    let result = match machine.with_watch(|_, watch| watch.as_ref().map(|it| it.stage)) {
        Some(Stage::Drawing) => {
            let size = terminal.size().await;
            machine.with_watch(|machine, watch| {
                let mut watch = watch.iter_mut();
                watch.try_for_each(|watch| debugger::draw(machine, watch, size))
            })
        }
        Some(Stage::Asking) => {
            let key = read_key(terminal).await;
            key.and_then(|key| machine.with_watch(|it, watch| debugger::obey(it, watch, key)))
        }
        _ => Ok(()),
    };
    result.inspect_err(|_| machine.end_watch())
}

async fn read_key(terminal: &mut impl Terminal) -> Result<Option<Key>> {
    let mut decoder = Decoder::without_alt();
    while let Some(byte) = terminal.key().await? {
        if !decoder.continues_with(byte) {
            decoder.finish();
        }
        if let Some(Input::Key(key)) = decoder.push(byte) {
            return Ok(Some(key));
        }
    }
    Ok(None)
}
