//! Images under strain: made at any moment, damaged, and short of memory.

use fastrand::Rng;
use holdall_kernel::fs::RamDisk;

use crate::{heap, rig::Handheld};

/// A family that uses a little of everything, and whose result depends on all of it. Its head ends with
/// one cell.
const BUSY: &str = "\
4 constant workers  variable total
: mix ( a b -- c ) swap 31 * + ;
: worker {: in out n :} 0 allocate throw drop
  begin in chan::next while n mix  3 random ms  1.5e f>s + out chan::send repeat out chan::close ;
: echo begin pad 1 stdin read-file throw while pad c@ 1+ emit repeat ;
: never 1 chan::new chan::recv ;
: source {: out :} 0 ['] echo task::stdio {: t io :}
  40 0 do  i pad c! pad 1 io stdio::write  pad 1 io stdio::read drop
    pad c@  ['] never 2 task::timeout mix   out chan::send loop
  io stdio::close t task::join 2drop out chan::close ;
: main 5 random::seed  2 chan::new dup 1 ['] source task::fork drop
  workers 0 do 1 chan::new tuck i 3 ['] worker task::fork drop loop
  s\" sums\" w/o create-file throw {: in log :}
  begin in 1 chan::select chan::next while
    dup 0 <# #s #> log write-line throw  9000 0 do i mix loop  total @ mix total ! repeat
  log close-file throw total @ ;
";
const START: &str = "include busy.fs 0 ' main task::fork constant t\n";
const IMAGE: &str = "hibernate.img";

fn card_with_program() -> RamDisk {
    let card = RamDisk::formatted(4 << 20);
    Handheld::with_card(card.clone()).put("busy.fs", BUSY);
    card
}

fn boot(card: &RamDisk) -> Handheld {
    let handheld = Handheld::booted(card);
    handheld.machine.run_until(|| {
        handheld.screen.text().contains("> ") || handheld.screen.text().ends_with('>')
    });
    handheld
}

fn result(handheld: &Handheld) -> (String, Vec<u8>) {
    handheld
        .keys("page t task::join . . .\n")
        .wait(5000)
        .shows("0 1 ");
    (handheld.screen.text(), handheld.get("sums").unwrap())
}

#[test]
fn a_busy_family_does_the_same_however_it_is_frozen_hibernated_and_reloaded() {
    let unbroken = result(boot(&card_with_program()).keys(START));
    holdall_seeds::each_seed(4, |seed| {
        let (mut random, card) = (Rng::with_seed(seed), card_with_program());
        let mut handheld = boot(&card);
        handheld.keys(&START.replace("constant", "value"));
        for _ in 0..5 {
            let pause = format!("{} sleep::us ", random.u32(..9000));
            match random.u8(..3) {
                0 => {
                    _ = handheld.keys(&format!(
                        "{pause} t s\" t.img\" task::freeze s\" t.img\" task::thaw to t\n"
                    ))
                }
                1 => {
                    _ = handheld
                        .keys(&format!(
                            "{pause} t task::>id {} + reload busy.fs\n",
                            random.u8(..7)
                        ))
                        .shows("0 changed")
                }
                _ => {
                    handheld.send(format!("{pause} hibernate\n").into());
                    handheld
                        .machine
                        .run_until(|| handheld.machine.power().is_some());
                    handheld = boot(&card);
                }
            }
        }
        assert!(result(&handheld) == unbroken, "{}", handheld.screen.text());
    });
}

/// The images of that family, and of a machine that is running it beside the editor and a game.
fn images() -> [Vec<u8>; 2] {
    let card = card_with_program();
    let handheld = boot(&card);
    handheld
        .keys(START)
        .keys("20 ms t s\" t.img\" task::freeze thaw t.img\n");
    handheld
        .start("^Oedit a.fs\nkey^R^Odemo snake\n^O: open 1 if\nhalf^O", 5)
        .send(b"hibernate\n".into());
    handheld
        .machine
        .run_until(|| handheld.machine.power().is_some());
    let reader = Handheld::with_card(card);
    ["t.img", IMAGE].map(|name| reader.get(name).unwrap())
}

fn damaged(image: &[u8], random: &mut Rng) -> Vec<u8> {
    let (header, mut body) = (&image[..12], image[16..].to_vec());
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..body.len());
        body[at] = match random.u8(..4) {
            0 => random.u8(..),
            1 => random.u8(..4),
            _ => body[at].wrapping_add_signed(random.i8(-2..3)),
        };
    }
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&body);
    [header, &checksum.to_le_bytes(), &body].concat()
}

#[test]
fn fuzzed_images_are_refused_or_run_and_can_be_frozen_again() {
    let ([family, machine], mut accepted) = (images(), 0);
    let seeds = holdall_seeds::each_seed(40, |seed| {
        let (mut random, card) = (Rng::with_seed(seed), card_with_program());
        Handheld::with_card(card.clone())
            .put("t.img", damaged(&family, &mut random))
            .put(IMAGE, damaged(&machine, &mut random));
        let handheld = Handheld::booted(&card);
        accepted += u64::from(!handheld.wait(430).screen.text().contains("not resumed"));
        handheld
            .start("^Cthaw t.img\n^Ox\nx^Oq^Othen ;\n^O", 20)
            .start("hibernate\n", 20);
    });
    assert!(
        (seeds / 10..seeds * 9 / 10).contains(&accepted),
        "{accepted} of {seeds}"
    );
}

#[test]
fn an_image_that_is_too_large_is_kept_aside() {
    let card = RamDisk::formatted(4 << 20);
    boot(&card).start("9000000 allot hibernate\n", 100);
    let small = Handheld::on(heap::machine(8 << 20), card);
    small.machine.kernel().boot_first_shell();
    small
        .wait(500)
        .shows("too large")
        .shows("hibernate-1.img")
        .keys("2 3 + .\n")
        .shows("5 ok");
}
