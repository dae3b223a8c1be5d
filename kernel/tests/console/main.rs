//! The consoles, the editor and the graphics, used through keys and judged by what is on show.

#[cfg(feature = "optimiser")]
mod debugger;
mod demos;
mod editor;
mod fuzz;
mod graphics;
#[path = "../tasks/heap.rs"]
mod heap;
mod keys;
mod manual;
mod memory;
mod pasting;
mod recovery;
mod rig;
mod shell;
mod terminal;
mod typing;
