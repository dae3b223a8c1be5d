//! Images that earlier releases made still thaw.

use forth3::{Config, Forth, Fuel, Stop};

use super::rig::{drive, unbroken};

const PROGRAM: &str = include_str!("../../../../tests/promise/images/deep.fs");
const PRINTED: &str = include_str!("../../../../tests/promise/images/deep.txt");

fn vm() -> Forth<()> {
    let mut forth = Forth::new((), Config::default()).unwrap();
    forth.register("answer", || 42).unwrap();
    forth
}

#[test]
fn an_image_of_format_1_finishes() {
    let mut forth = vm();
    forth
        .thaw(include_bytes!("../../../../tests/promise/images/vm-1.img"))
        .unwrap();
    assert_eq!(drive(&mut forth, u64::MAX, |_, _| false), PRINTED);
    assert_eq!(unbroken(vm(), PROGRAM), PRINTED);
}

#[test]
#[ignore = "it writes the image to keep, once for each new format"]
fn make_an_image() {
    let mut forth = vm();
    forth.begin_source("deep.fs", PROGRAM).unwrap();
    while let Stop::File(request) = forth.run(&mut Fuel(50_000)) {
        pollster::block_on(forth.serve_file(request, &mut forth3::Absent));
    }
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/vm.img");
    std::fs::write(path, forth.freeze().unwrap()).unwrap();
}
