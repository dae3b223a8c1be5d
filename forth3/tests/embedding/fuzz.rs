//! Random hosts: any order of calls, on any program, under any limits.

use std::sync::Arc;

use fastrand::Rng;
use forth3::{Config, Error, Forth, Fuel, ThrowCode, Xt};

const TOKENS: &str = "0 1 -1 300 70000 1.5e dup drop swap : a b ; a b if then begin again until \
    do loop recurse >r r> ' ['] execute catch throw evaluate quit bye marker allot here pad type \
    . spaces [ ] s\" a\" immediate :noname key token use free-token echo maybe after nested \
    fatal failing grow clone";

/// The context is the object that the program gets handles to.
type Vm = Forth<Arc<u8>>;

fn vm(config: Config, token: &Arc<u8>) -> Result<Vm, Error> {
    let mut forth = Forth::new(Arc::clone(token), config)?;
    forth.register("token", |token: &mut Arc<u8>| Arc::clone(token))?;
    forth.register("use", |token: Arc<u8>| *token)?;
    forth.register("free-token", Vm::release)?;
    forth.register("echo", |text: Vec<u8>| (text.clone(), text))?;
    forth.register("maybe", |value: Option<(u8, f32)>| value)?;
    forth.register("after", Vm::begin_execute)?;
    forth.register("nested", |forth: &mut Vm| forth.eval("a"))?;
    forth.register("failing", || Err::<(), _>("no"))?;
    forth.register("fatal", || Err::<(), _>(Error::host("no").fatal()))?;
    forth.register("grow", |forth: &mut Vm| forth.register("b", || 5))?;
    forth.register("clone", |forth: &mut Vm| forth.fork(Arc::new(0)).map(drop))?;
    Ok(forth)
}

/// Words that are likely to run, around others that are not.
fn program(random: &mut Rng) -> String {
    let tokens = Vec::from_iter(TOKENS.split_whitespace());
    let len = random.usize(..8);
    let soup = Vec::from_iter((0..len).map(|_| *random.choice(&tokens).unwrap())).join(" ");
    match random.u8(..5) {
        0 => soup,
        1 => format!(": a {soup} ; token 1 a"),
        2 => format!(": b begin {soup} again ; pad 9 ' b catch"),
        3 => format!(": a {soup} ; : b begin token ['] a catch again ; b"),
        _ => format!("pad 4 token ' dup {soup}"),
    }
}

fn act(forth: &mut Vm, random: &mut Rng) -> Result<(), Error> {
    let token = Arc::clone(forth.host());
    match random.u8(..11) {
        0..3 => forth.eval(&program(random))?,
        3 => forth.call("a", (token, "text", 1.0))?,
        4 => drop(forth.call::<(Arc<u8>, String)>(Xt(random.i32(..)), ())?),
        5 => drop(forth.call::<Option<i64>>("b", token)?),
        6 => forth.begin_line(program(random))?,
        7 => drop(forth.run(&mut Fuel(random.u64(..200)))),
        8 => drop(forth.finish()?),
        9 => *forth = forth.fork(token)?,
        _ => forth.register("a", |n: u16| n)?,
    }
    Ok(())
}

fn session(seed: u64) {
    let (mut random, token) = (Rng::with_seed(seed), Arc::new(1));
    let mut config = Config::strict();
    config.word_sets = &[];
    config.handles = random.u32(..20);
    config.output = Some(random.usize(..100));
    config.fuel = Some(Fuel(random.u64(..5000)));
    config.output_buffer = random.u32(..50);
    let mut forth = vm(config.clone(), &token).unwrap();
    // A tight limit makes each kind of allocation the one that fails, in some session.
    let slack = 1 << random.u32(..18);
    forth.set_memory_limit(forth.memory_used() + random.usize(..slack));

    for _ in 0..40 {
        act(&mut forth, &mut random).ok();
        let holders = Arc::strong_count(&token) - 2;
        assert!(holders <= config.handles as usize, "seed {seed}");
        forth.output().clear();
    }

    forth.interrupt(ThrowCode::INTERRUPTED);
    forth.set_memory_limit(1 << 24);
    forth.set_fuel_limit(None);
    forth.register("twice", |n: i32| 2 * n).unwrap();
    assert_eq!(forth.call::<i32>("twice", 21).ok(), Some(42), "seed {seed}");
    drop(forth);
    assert_eq!(Arc::strong_count(&token), 1, "seed {seed}");
}

#[test]
fn a_vm_survives_any_host_and_any_program() {
    holdall_seeds::each_seed(300, session);
}
