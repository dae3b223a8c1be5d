//! forth3, on its interpreter and with all of its limits on.

use std::hint::black_box;

use forth3::{Config, Forth};

use crate::contender::{Contender, RULES, SETTINGS, item_price};

impl Contender for Forth<()> {
    const NAME: &str = "forth3";
    type Tenant = Self;

    fn make_and_drop() {
        black_box(Self::new((), Config::strict()).unwrap());
    }

    fn prepare() -> Self {
        let mut forth = Self::new((), Config::strict()).unwrap();
        forth.register("item-price", item_price).unwrap();
        let rules = (0..RULES).map(|n| format!(": rule{n} dup {n} > if {n} - else 2* then ;\n"));
        let settings = (0..SETTINGS).map(|n| format!("{n} value setting{n}\n"));
        forth
            .eval(&String::from_iter(rules.chain(settings)))
            .unwrap();
        forth
    }

    fn fork(&self) -> Self {
        self.fork(()).unwrap()
    }

    fn load(&self, tenant: &mut Self) {
        tenant.eval(include_str!("../scripts/tenant.fs")).unwrap();
    }

    fn rest(&self, tenants: &mut [Self]) {
        tenants.iter_mut().for_each(Self::shrink);
    }

    fn rebate(&self, tenant: &mut Self, cents: i32) -> i32 {
        tenant.call("rebate", cents).unwrap()
    }

    fn basket(&self, tenant: &mut Self, id: i32, items: i32) -> i32 {
        tenant.call("basket", (id, items)).unwrap()
    }

    fn price(&self, tenant: &mut Self, id: i32, items: i32, orders: i32) -> i32 {
        tenant.call("price", (id, items, orders)).unwrap()
    }
}
