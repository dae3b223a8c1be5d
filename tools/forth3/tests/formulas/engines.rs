//! Every way to run a formula.

use forth3::{Config, Forth, formula::Formula};
use wasmi::{Engine, Linker, Module, Store};

pub(crate) struct Engines {
    forth: Forth<()>,
}

impl Engines {
    pub(crate) fn new() -> Self {
        let forth = Forth::new((), Config::default()).unwrap();
        Self { forth }
    }

    pub(crate) fn forth(&self) -> Forth<()> {
        self.forth.fork(()).unwrap()
    }

    /// They must give the very same bits, but that one NaN is as good as another.
    pub(crate) fn assert_give(&self, text: &str, expected: f64) {
        let formula = Formula::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        let (mut forth, source) = (self.forth(), formula.to_forth().unwrap());
        let word = format!("formula\" {text}\"");
        let program = format!("{source} {word} : it {word} ; it");
        forth.eval(&program).unwrap();

        let mut values = forth.float_stack().to_vec();
        values.push(formula.value().unwrap());
        values.push(run_module(&crate::wasm::module(&formula).unwrap()).0);
        assert_eq!(
            format!("{values:?}"),
            format!("{:?}", [expected; 5]),
            "{text} as Forth source, interpreted, compiled, in Rust and in WebAssembly"
        );
    }
}

/// What a module's `main` returns, and the names of its imports.
pub(crate) fn run_module(bytes: &[u8]) -> (f64, Vec<String>) {
    let engine = Engine::default();
    let module = Module::new(&engine, bytes).unwrap();
    let imports = module
        .imports()
        .map(|it| format!("{}.{}", it.module(), it.name()));

    let (mut linker, mut store) = (Linker::new(&engine), Store::new(&engine, ()));
    linker.func_wrap("math", "pow", javascript_pow).unwrap();
    linker.func_wrap("math", "exp", f64::exp).unwrap();
    let instance = linker.instantiate_and_start(&mut store, &module).unwrap();
    let main = instance.get_typed_func::<(), f64>(&store, "main").unwrap();
    (main.call(&mut store, ()).unwrap(), imports.collect())
}

fn javascript_pow(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() {
        return f64::NAN;
    }
    base.powf(exponent)
}
