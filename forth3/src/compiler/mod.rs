//! From a finished definition to code.

mod definition;

cfg_select! {
    feature = "optimiser" => {
        mod inline;
        mod optimise;
        #[cfg(feature = "freeze")]
        mod replay;
        mod retrace;
        mod returns;
        mod translate;

        pub(crate) use definition::Marks;
        pub(crate) use optimise::compile;
        #[cfg(feature = "freeze")]
        pub(crate) use {optimise::compile_resolved, replay::replay, returns::is_resolved};
        pub(crate) use retrace::{Listing, Retrace};
        pub(crate) use translate::{Picture, Value};
    }
    _ => {
        mod assemble;

        pub(crate) use assemble::compile;
    }
}

pub(crate) use definition::{Control, Definition, Local, Opened};

/// The most operations in one definition. Translating it cannot be paused, so it must be brief.
pub(crate) const OPERATION_LIMIT: usize = 1 << 18;

/// How to compile one body.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "optimiser"), expect(dead_code))]
pub(crate) struct Options {
    pub(crate) locals: u16,
    pub(crate) optimise: bool,
    pub(crate) may_inline: bool,
}
