//! Two screens, with every other terminal on the second, as a Beepy has them.

use holdall_linux_tests::{ACTIVE_TERMINAL, Machine, Picture};

use crate::{PANEL, boot};

const MONITOR: (usize, usize) = (1024, 768);

#[test]
fn each_screen_is_used_with_a_terminal_that_is_on_it() {
    let machine = Machine::Screens(&[MONITOR, PANEL]);
    let guest = &mut boot(machine, "armhf", "fbcon=map:10");
    let sum = "2 3 + .\n";
    for (fb, terminal, scale, size) in [(0, "tty8", 2, MONITOR), (1, "tty7", 1, PANEL)] {
        guest.run(&format!("HOME=/root holdall --framebuffer /dev/fb{fb} &"));
        guest.await_output(ACTIVE_TERMINAL, terminal);
        guest.type_text(sum);
        let wanted = Picture::simulated("", sum).framed(scale, size);
        guest.await_screen(fb, &format!("fb{fb}"), |it| *it == wanted);
        guest.type_text("bye\n");
        guest.run("wait $!");
        guest.await_output(ACTIVE_TERMINAL, "tty1");
        guest.see_text_of("tty1", 1);
    }
}
