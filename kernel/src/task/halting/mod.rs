//! Stops tasks where they can be frozen or mended. A task's VM is inside its own future, so each stops
//! itself when it is next polled, and answers.

cfg_select! {
    feature = "freeze" => {
        mod answering;
        mod interlude;
        mod summons;

        pub(super) use answering::{Verdict, errand, heed, is_cut_short, stop_serving};
        pub(crate) use answering::{Halt, InWord, answer, asked, asked_by_census, attend_as, obey, released};
        pub(crate) use interlude::{Interlude, Program, resume_interlude};
        pub(crate) use summons::{Business, Errand, Halts, Standing, Summons, Turn};
    }
    _ => {
        impl super::Task {
            pub(crate) fn allow_restart(&self) {}
        }
    }
}
