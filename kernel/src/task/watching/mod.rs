//! Lets one task look into another, which answers for itself when it is next polled.

cfg_select! {
    feature = "optimiser" => {
        mod attachment;
        mod inquiry;
        mod profiling;
        mod warnings;

        pub(super) use attachment::{Link, serve_debugger};
        pub(crate) use inquiry::{Sight, attend};
        pub(super) use inquiry::{Inquiries, answer_if_asked, ask_to_stop, describe};
        pub(super) use profiling::{run, start_profile, stop_profile};
        pub(crate) use warnings::Warnings;
    }
    _ => {
        mod absent;

        pub(crate) use absent::*;
    }
}
