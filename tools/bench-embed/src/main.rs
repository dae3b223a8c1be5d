//! Does the same work in forth3, Rhai and mlua, and prints a table of what it cost.

mod contender;
mod counting;
mod forth;
mod lua;
mod rhai;

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use contender::{Contender, item_price};
use counting::counting;

const TENANTS: usize = 1000;
const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_millis(40);
const HOST_CALLS: i32 = 1000;

const ROWS: [&str; 8] = [
    "Making the first VM of a process",
    "Making another",
    "A fork, or its nearest equal",
    "A fork that defines five lines",
    "Bytes for such a tenant, at rest",
    "A call into a script",
    "A call out to the host",
    "Pricing an order",
];

/// Nanoseconds for one call of `work`, in the quickest of several rounds.
fn time<R>(mut work: impl FnMut(i32) -> R) -> f64 {
    let mut round = |count: i32| {
        let start = Instant::now();
        (0..count).for_each(|n| drop(black_box(work(black_box(n)))));
        start.elapsed()
    };
    let mut counts = (0..).map(|doublings| 1 << doublings);
    let count = counts.find(|&count| round(count) >= ROUND).unwrap();
    let best = (0..ROUNDS).map(|_| round(count)).min().unwrap();
    best.as_nanos() as f64 / f64::from(count)
}

/// An order's first item, its number of items, and how many its customer has made before.
fn order(n: i32) -> [i32; 3] {
    [n % 1000, 1 + n % 9, n % 23]
}

fn right_price([id, items, orders]: [i32; 3]) -> i32 {
    let cents: i32 = (id..id + items).map(item_price).sum();
    let cents = if orders > 10 { cents * 85 / 100 } else { cents };
    cents - 7 + if cents < 5000 { 499 } else { 0 }
}

/// A figure for each of [`ROWS`].
fn measure<C: Contender>() -> (&'static str, [f64; ROWS.len()]) {
    let start = Instant::now();
    C::make_and_drop();
    let first = start.elapsed().as_nanos() as f64;

    let engine = C::prepare();
    let new_tenant = || {
        let mut tenant = engine.fork();
        engine.load(&mut tenant);
        tenant
    };
    let price =
        |tenant: &mut _, [id, items, orders]: [i32; 3]| engine.price(tenant, id, items, orders);

    engine.rest(&mut []);
    let (tenants, bytes) = counting(|| {
        let mut tenants = Vec::from_iter((0..TENANTS).map(|_| new_tenant()));
        for (tenant, order) in tenants.iter_mut().zip((0..).map(order)) {
            assert_eq!(price(tenant, order), right_price(order), "{}", C::NAME);
        }
        engine.rest(&mut tenants);
        tenants
    });
    drop(tenants);

    let tenant = &mut new_tenant();
    let figures = [
        first,
        time(|_| C::make_and_drop()),
        time(|_| engine.fork()),
        time(|_| new_tenant()),
        bytes as f64 / TENANTS as f64,
        time(|n| engine.rebate(tenant, n % 10_000)),
        time(|n| engine.basket(tenant, n, HOST_CALLS)) / f64::from(HOST_CALLS),
        time(|n| price(tenant, order(n))),
    ];
    (C::NAME, figures)
}

fn shown(row: &str, figure: f64) -> String {
    match figure {
        _ if row.starts_with("Bytes") => format!("{figure:.0}"),
        ..1e3 => format!("{figure:.0} ns"),
        _ => format!("{:.1} µs", figure / 1e3),
    }
}

fn main() {
    let (ours, figures) = measure::<forth3::Forth<()>>();
    let peers = [measure::<rhai::Shared>(), measure::<lua::Shared>()];
    let [a, b] = peers.map(|(name, _)| name);
    println!("| | {ours} | {a} | {b} | Over {a} | Over {b} |\n|---|--:|--:|--:|--:|--:|");
    for (at, row) in ROWS.into_iter().enumerate() {
        let (own, theirs) = (figures[at], peers.map(|(_, figures)| figures[at]));
        let ([a, b], [over_a, over_b]) =
            (theirs.map(|it| shown(row, it)), theirs.map(|it| own / it));
        println!(
            "| {row} | {} | {a} | {b} | {over_a:.2} | {over_b:.2} |",
            shown(row, own)
        );
    }
}
