//! Lua 5.4 through mlua, with no limits. All tenants share one state, and each has a table of
//! globals that falls back on the prelude's.

use std::hint::black_box;

use mlua::{Lua, ObjectLike, Table};

use crate::contender::{Contender, RULES, SETTINGS, item_price};

pub(crate) struct Shared {
    lua: Lua,
    fallback: Table,
}

impl Contender for Shared {
    const NAME: &str = "mlua";
    type Tenant = Table;

    fn make_and_drop() {
        black_box(Lua::new());
    }

    fn prepare() -> Self {
        let lua = Lua::new();
        let host = lua.create_function(|_, item| Ok(item_price(item))).unwrap();
        lua.globals().set("item_price", host).unwrap();
        let rules = (0..RULES).map(|n| {
            format!(
                "function rule{n}(x) if x > {n} then return x - {n} else return x * 2 end end\n"
            )
        });
        let settings = (0..SETTINGS).map(|n| format!("setting{n} = {n}\n"));
        lua.load(String::from_iter(rules.chain(settings)))
            .exec()
            .unwrap();
        let fallback = lua.create_table_from([("__index", lua.globals())]).unwrap();
        Self { lua, fallback }
    }

    fn fork(&self) -> Table {
        let globals = self.lua.create_table().unwrap();
        globals.set_metatable(Some(self.fallback.clone())).unwrap();
        globals
    }

    fn load(&self, tenant: &mut Table) {
        let script = self
            .lua
            .load(include_str!("../scripts/tenant.lua"))
            .set_name("tenant");
        script.set_environment(tenant.clone()).exec().unwrap();
    }

    fn rest(&self, _: &mut [Table]) {
        self.lua.gc_collect().unwrap();
    }

    fn rebate(&self, tenant: &mut Table, cents: i32) -> i32 {
        tenant.call_function("rebate", cents).unwrap()
    }

    fn basket(&self, tenant: &mut Table, id: i32, items: i32) -> i32 {
        tenant.call_function("basket", (id, items)).unwrap()
    }

    fn price(&self, tenant: &mut Table, id: i32, items: i32, orders: i32) -> i32 {
        tenant.call_function("price", (id, items, orders)).unwrap()
    }
}
