//! The built-in words, one file for each family.

mod allocation;
mod arithmetic;
mod block;
mod control;
mod defining;
mod double;
mod environment;
mod exceptions;
mod extras;
mod facility;
mod file;
mod float;
mod input;
mod interpreting;
mod locals;
mod memory;
mod mnemos;
mod printing;
mod return_stack;
mod search;
mod search_order;
mod stack;
mod strings;
mod text;
mod tools;

pub(crate) use defining::Quantity;

/// The sets of built-in words, for [`Config::word_sets`](crate::Config::word_sets).
pub mod word_sets {
    use super::*;
    pub use super::{
        allocation::MEMORY,
        block::BLOCK,
        double::DOUBLE,
        extras::EXTRAS,
        facility::FACILITY,
        file::FILE,
        float::FLOAT,
        locals::LOCALS,
        mnemos::MNEMOS,
        search_order::SEARCH_ORDER,
        strings::STRING,
        tools::{HELP, TOOLS},
    };
    use crate::WordSet;
    pub use crate::formula::word::FORMULA;

    /// The standard's Core, Core Extension and Exception words. Every VM has them.
    pub static CORE: WordSet = WordSet {
        environment: environment::CORE_QUERIES,
        // A word that is written in Forth can use only those before it.
        ..WordSet::new(
            "core",
            &[
                &control::WORDS,
                &return_stack::WORDS,
                &stack::WORDS,
                &exceptions::WORDS,
                &arithmetic::WORDS,
                &memory::WORDS,
                &input::WORDS,
                &printing::WORDS,
                &text::WORDS,
                &defining::WORDS,
                &interpreting::WORDS,
            ],
        )
    };

    /// Every word set.
    pub static ALL: &[&WordSet] = &[
        &EXTRAS,
        &DOUBLE,
        &FLOAT,
        &FORMULA,
        &STRING,
        &LOCALS,
        &MEMORY,
        &FACILITY,
        &FILE,
        &BLOCK,
        &SEARCH_ORDER,
        &TOOLS,
        &HELP,
        &MNEMOS,
    ];
}
