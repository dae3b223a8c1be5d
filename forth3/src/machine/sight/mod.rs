//! Looks into running code, by way of the side table.

mod fault;
mod liveness;
mod recovery;
mod tracer;

pub(crate) use recovery::{Part, Stacks};
pub(crate) use tracer::{Spot, Tracer, word_at};
