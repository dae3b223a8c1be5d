//! Rhai, with no limits. All tenants share one engine, and each has its own variables and functions.

use std::hint::black_box;

use rhai::{AST, CallFnOptions, Engine, FuncArgs, INT, Module, Scope};

use crate::contender::{Contender, RULES, SETTINGS, item_price};

pub(crate) struct Shared {
    engine: Engine,
    settings: Scope<'static>,
}

pub(crate) struct Tenant {
    scope: Scope<'static>,
    script: Option<AST>,
}

impl Shared {
    fn call(&self, tenant: &mut Tenant, name: &str, arguments: impl FuncArgs) -> i32 {
        let (options, script) = (
            CallFnOptions::new().eval_ast(false),
            tenant.script.as_ref().unwrap(),
        );
        let result = self.engine.call_fn_with_options::<INT>(
            options,
            &mut tenant.scope,
            script,
            name,
            arguments,
        );
        result.unwrap() as i32
    }
}

impl Contender for Shared {
    const NAME: &str = "Rhai";
    type Tenant = Tenant;

    fn make_and_drop() {
        black_box(Engine::new());
    }

    fn prepare() -> Self {
        let (mut engine, mut settings) = (Engine::new(), Scope::new());
        engine.register_fn("item_price", |item: INT| INT::from(item_price(item as i32)));
        let rules = (0..RULES)
            .map(|n| format!("fn rule{n}(x) {{ if x > {n} {{ x - {n} }} else {{ x * 2 }} }}\n"));
        let prelude = engine.compile(String::from_iter(rules)).unwrap();
        let prelude = Module::eval_ast_as_new(Scope::new(), &prelude, &engine).unwrap();
        engine.register_global_module(prelude.into());
        for n in 0..SETTINGS {
            settings.push(format!("setting{n}"), INT::from(n));
        }
        Self { engine, settings }
    }

    fn fork(&self) -> Tenant {
        let (scope, script) = (self.settings.clone(), None);
        Tenant { scope, script }
    }

    fn load(&self, tenant: &mut Tenant) {
        tenant.script = Some(
            self.engine
                .compile(include_str!("../scripts/tenant.rhai"))
                .unwrap(),
        );
    }

    fn rebate(&self, tenant: &mut Tenant, cents: i32) -> i32 {
        self.call(tenant, "rebate", (INT::from(cents),))
    }

    fn basket(&self, tenant: &mut Tenant, id: i32, items: i32) -> i32 {
        self.call(tenant, "basket", [id, items].map(INT::from))
    }

    fn price(&self, tenant: &mut Tenant, id: i32, items: i32, orders: i32) -> i32 {
        self.call(tenant, "price", [id, items, orders].map(INT::from))
    }
}
