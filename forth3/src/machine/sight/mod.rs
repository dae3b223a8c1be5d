//! Looks into running code, by way of the side table.

mod fault;
mod glimpse;
mod liveness;
mod plain;
mod profile;
mod recovery;
mod switch;
mod tracer;
mod watch;

pub use glimpse::Glimpse;
pub use profile::Profile;
use recovery::{Part, Stacks};
pub(crate) use tracer::{Tracer, word_at};
pub(crate) use watch::{ENTER_SCREEN, Goal, LEAVE_SCREEN, Stage, Watch};
