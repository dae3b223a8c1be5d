//! A unit of fuel buys a bounded amount of work. `just test-fuel` checks every word in QEMU.

use forth3::{Config, Forth, Fuel, Stop, ThrowCode};

const SLICE: u64 = 10_000;

fn prepared(source: &str) -> Forth<()> {
    let mut forth = Forth::new((), Config::default()).unwrap();
    forth.eval(source).unwrap();
    forth
}

/// Runs a line in slices. Gives all that it burnt, and the most that one slice overdrew.
fn meter(forth: &mut Forth<()>, line: &str) -> (u64, u64) {
    let (mut burnt, mut overdrawn) = (0, 0);
    forth.begin_line(line).unwrap();
    loop {
        let mut fuel = Fuel(SLICE);
        let stop = forth.run(&mut fuel);
        burnt += SLICE - fuel.0 + forth.fuel_overdrawn();
        overdrawn = overdrawn.max(forth.fuel_overdrawn());
        forth.output().clear();
        match stop {
            Stop::Finished => return (burnt, overdrawn),
            Stop::OutOfFuel | Stop::OutputFull => {}
            other => panic!("{line}: {other:?}"),
        }
    }
}

#[test]
fn every_shape_of_long_code_burns_by_its_length() {
    let steps = [
        "dup * 7 + 3 /",
        "dup 0< if 3 * else 5 * then",
        "ahead then 3 *",
        "begin 3 * true until",
        "1 0 do 3 * loop",
        "dup case 1 of 2 endof 3 of 4 endof 5 swap endcase xor",
        "1e fsqrt fsqrt f0< xor",
        "short",
    ];
    for step in steps {
        let body = format!("{step} ").repeat(2000);
        let mut forth = prepared(&format!(
            ": short 3 * 1 xor ;  : straight {body} ;
             : looped 10 0 do {body} loop ;
             : unwinding dup if 1- recurse then {body} ;"
        ));
        for (line, runs) in [("7 straight", 1), ("7 looped", 10), ("9 unwinding", 10)] {
            let (burnt, overdrawn) = meter(&mut forth, line);
            assert!(burnt > runs * 2000 / 32, "{step}, {line}: {burnt}");
            assert!(overdrawn < 16, "{step}, {line}: {overdrawn}");
        }
    }
}

#[test]
fn long_jobs_on_memory_pause_and_pay() {
    let lines = [
        "40000000 allot  1 here c!",
        "40000000 allot  1 ,",
        "40000000 allot  variable after  after @ throw",
        "40000000 allot  2e fvalue after  after f>s 2 <> throw",
        "here 40000000 allot  40000000 over + 1- swap 1 move",
        "here 40000000 allot  40000000 erase",
        "40000000 allocate throw  39999999 + c@ throw",
        "8 allocate throw  7 over !  40000000 resize throw  @ 7 <> throw",
        "here 40000000 allot  1 over 39999999 + c!  40000000 2dup 20000000 /string search 0= throw",
    ];
    for line in lines {
        let (burnt, overdrawn) = meter(&mut prepared(""), line);
        assert!(burnt > 1_000_000, "{line}: {burnt}");
        assert!(overdrawn < 10 * SLICE, "{line}: {overdrawn}");
    }
}

#[test]
fn a_long_formula_pauses_and_can_be_cut_short() {
    let formula = format!("formula\" {}1\"", "1+".repeat(5000));
    let mut forth = prepared("");
    for line in [format!("{formula} f>s"), format!(": f {formula} ; f f>s")] {
        forth.begin_line(&line).unwrap();
        let mut slices = 0;
        while matches!(forth.run(&mut Fuel(1000)), Stop::OutOfFuel) {
            slices += 1;
        }
        assert!(slices > 50, "{slices}");
        assert_eq!(forth.pop().unwrap(), 5001);

        let before = forth.memory_used();
        forth.begin_line(&line).unwrap();
        for _ in 0..10 {
            assert!(matches!(forth.run(&mut Fuel(1000)), Stop::OutOfFuel));
        }
        forth.eval("formula\" 2+3\" f>s").unwrap();
        assert_eq!(forth.pop().unwrap(), 5);
        assert!(forth.memory_used() < before + 2000);
    }
}

#[test]
fn what_an_async_word_burns_is_taken_from_the_next_slice() {
    let mut forth = prepared("");
    forth.begin_line("key").unwrap();
    assert!(matches!(forth.run(&mut Fuel(SLICE)), Stop::Terminal(_)));
    forth.burn(3000);
    forth.resume(Ok(()));
    let mut fuel = Fuel(SLICE);
    assert!(matches!(forth.run(&mut fuel), Stop::Finished));
    assert!((3000..3100).contains(&(SLICE - fuel.0)), "{fuel:?}");
}

#[test]
fn what_cannot_be_had_is_refused_with_little_work() {
    let mut forth = prepared("create name 1000000 allot  name 1000000 'x' fill");
    for line in [
        "700000000 allocate 0= throw",
        "name 1000000 find-name throw",
    ] {
        let (burnt, _) = meter(&mut forth, line);
        assert!(burnt < 200, "{line}: {burnt}");
    }
}

#[test]
fn an_allocation_that_is_cut_short_gives_its_memory_back() {
    let mut forth = prepared("variable v  7 v !");
    let before = forth.memory_used();
    forth.set_fuel_limit(Some(Fuel(50_000)));
    let report = forth.eval("40000000 allocate").unwrap_err();
    assert_eq!(report.code(), ThrowCode::OUT_OF_FUEL);
    assert!(forth.memory_used() < before + 2000);
    forth.eval("100 allocate throw drop  v @").unwrap();
    assert_eq!(forth.stack(), [7]);
}

#[test]
fn an_allocation_that_only_just_fails_keeps_nothing() {
    let mut forth = prepared("");
    forth.set_memory_limit(4 << 20);
    let before = forth.memory_used();
    let mut bytes = 4 << 20;
    while forth.call::<(i32, i32)>("allocate", bytes).unwrap().1 != 0 {
        assert!(forth.memory_used() < before + 2000, "{bytes}");
        bytes -= 10_000;
    }
    assert!(bytes > 3_800_000, "{bytes}");
}

#[test]
fn long_patterns_are_found_where_short_ones_are() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut forth =
        prepared(": place-of  2over drop >r search if drop r> - else 2drop rdrop -1 then ;");
    for round in 0..40 {
        let mut text = vec![b'a'; random.usize(40_000..140_000)];
        for _ in 0..random.usize(..4) {
            let at = random.usize(..text.len());
            text[at] = b'b';
        }
        let len = random.usize(32_760..=text.len().min(70_000));
        let start = if round % 4 == 0 {
            text.len() - len
        } else {
            random.usize(..=text.len() - len)
        };
        let mut wanted = text[start..start + len].to_vec();
        if round % 3 == 0 {
            wanted[random.usize(..len)] ^= 3;
        }
        let expected = memchr::memmem::find(&text, &wanted).map_or(-1, |at| at as i32);
        assert_eq!(
            forth.call::<i32>("place-of", (text, wanted)).unwrap(),
            expected,
            "{round}"
        );
    }
}
