//! What a fork costs once it has words of its own.

use forth3::{Config, Forth};

use crate::allocator::bytes_held;

const RULES: &str = r#"variable seen  15 value discount
: loyal? ( orders -- flag )  10 > ;
: rebate ( cents -- cents' )  100 discount - 100 */ ;
: price ( cents orders -- cents' )  1 seen +!  loyal? if rebate then  word7 ;
: label ( cents -- addr len )  5000 > if s" large" else s" small" then ;"#;

fn add_prelude(forth: &mut Forth<()>) {
    for n in 0..200 {
        let word = format!(": word{n} ( n -- n' )  dup {n} > if {n} - else 3 0 do i + loop then ;");
        forth.eval(&word).unwrap();
        forth.register(&format!("host{n}"), move || n).unwrap();
    }
}

#[test]
fn five_lines_over_a_prelude_take_under_8_kib() {
    for (config, generations) in [
        (Config::strict(), 1),
        (Config::default(), 1),
        (Config::strict(), 6),
    ] {
        let mut prepared = Forth::new((), config).unwrap();
        for _ in 0..generations {
            prepared = prepared.fork(()).unwrap();
            add_prelude(&mut prepared);
        }
        let before = bytes_held();
        let mut tenant = prepared.fork(()).unwrap();
        tenant.set_fuel_limit(Some(forth3::Fuel(5000)));
        tenant.eval(RULES).unwrap();
        assert_eq!(tenant.call::<i32>("price", (1000, 11)).unwrap(), 843);
        let (charged, held) = (tenant.memory_used(), bytes_held() - before);
        assert!(
            charged <= 8 << 10 && held.abs_diff(charged as isize) < 1 << 10,
            "{charged}, {held}"
        );
    }
}
