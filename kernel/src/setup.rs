//! Plugs the layers together, wherever a lower one needs a higher.

use alloc::{boxed::Box, rc::Rc};

#[cfg(feature = "screen")]
use crate::screen::{self, Screen};
use crate::{
    fs,
    rt::{Kernel, Platform},
    shell,
    task::{Plugs, Tasks, Words, words},
};

/// The words that every shell has.
static FAMILIES: &[&Words] = &[
    &words::task::WORDS,
    &words::stdio::WORDS,
    &words::chan::WORDS,
    &words::time::WORDS,
    &words::date::WORDS,
    &words::system::WORDS,
    &shell::power::WORDS,
    &words::engine::WORDS,
    #[cfg(feature = "sermux")]
    &crate::sermux::WORDS,
    &fs::WORDS,
    &words::random::WORDS,
    #[cfg(feature = "screen")]
    &screen::WORDS,
    #[cfg(feature = "apps")]
    &crate::apps::WORDS,
    #[cfg(feature = "screen")]
    &screen::gfx::WORDS,
];

impl Kernel {
    /// A kernel with nothing running on it.
    pub fn new(platform: impl Platform + 'static) -> Self {
        let tasks = Tasks::new(Plugs {
            serve_file: |vm, request| Box::pin(vm.serve_host_file(request)),
            edit_line: |kernel, tty, reader| Box::pin(shell::accept(kernel, tty, reader)),
        });
        let kernel = Self::housing(Box::new(tasks), Box::new(platform));
        FAMILIES.iter().for_each(|family| kernel.add_words(family));
        #[cfg(feature = "apps")]
        kernel.provide(Rc::<shell::Choices>::new(crate::apps::CHOICES));
        kernel
    }
}

#[cfg(feature = "screen")]
impl Screen {
    /// Starts the consoles, each with a shell from its first visit.
    pub fn start(kernel: &Kernel) -> Rc<Self> {
        let screen = Self::new(kernel);
        kernel.spawn_shell(screen.tty());
        screen
    }

    /// Like [`Screen::start`], but leaves it to the caller to run something on [`Screen::tty`].
    pub fn new(kernel: &Kernel) -> Rc<Self> {
        Self::launching(kernel, Kernel::spawn_shell)
    }
}
