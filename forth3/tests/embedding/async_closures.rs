//! Async closures as words, and the terminal and files of an `AsyncForth`.

use std::{
    cell::RefCell,
    pin::pin,
    rc::Rc,
    sync::{Arc, Mutex},
    task::{Context, Waker},
};

use embassy_futures::yield_now;
use forth3::{AsyncForth, Config, Error, Forth, Fuel, Stop, ThrowCode, Xt};
use pollster::block_on;

use crate::{code_of, disk::Disk, printed, strict};

fn sendable<F: Future + Send>(future: F) -> F {
    future
}

/// Polls so many times, and says if that was enough.
fn finishes_within(polls: usize, future: impl Future) -> bool {
    let (mut future, mut context) = (pin!(future), Context::from_waker(Waker::noop()));
    (0..polls).any(|_| future.as_mut().poll(&mut context).is_ready())
}

async fn remember(notes: &mut Vec<String>, key: &str, value: i32) -> usize {
    yield_now().await;
    notes.push(format!("{key}={value}"));
    notes.len()
}

#[test]
fn every_shape_of_async_closure_is_a_word() -> Result<(), Error> {
    let mut prepared = Forth::new(Vec::new(), Config::strict())?;
    let log = Arc::new(Mutex::new(Vec::<u8>::new()));
    let shared = Arc::clone(&log);
    prepared.register_async("remember", remember)?;
    prepared.register_async("nap", async || yield_now().await)?;
    prepared.register_async("double", |n: i32| async move { 2 * n })?;
    prepared.register_async("count", async |notes: &mut Vec<String>| notes.len())?;
    prepared.register_async("parse-int", async |text: String| text.parse::<i32>())?;
    prepared.register_async("log", async move |bytes: &[u8]| {
        yield_now().await;
        shared.lock().unwrap().extend(bytes);
    })?;
    prepared.register_async("say", async |forth: &mut Forth<Vec<String>>, n: i32| {
        write!(forth.output(), "<{n}>")
    })?;

    let mut forth = prepared.fork(Vec::new())?;
    let source = r#": go s" a" 2 double remember say nap s" hi" log count ;  ' go catch
                    s" x" ' parse-int catch nip nip"#;
    block_on(sendable(forth.eval_async(source)))?;
    assert_eq!(
        (forth.stack(), &forth.host()[..]),
        (&[1, 0, -259][..], &["a=4".to_owned()][..])
    );
    assert_eq!(
        (printed(&mut forth), &log.lock().unwrap()[..]),
        ("<1>".into(), &b"hi"[..])
    );
    assert_eq!(code_of(forth.eval("nap")), ThrowCode::UNSUPPORTED);

    forth.begin_line("21 double")?;
    let Stop::Closure(request) = forth.run(&mut Fuel(1000)) else {
        panic!("the word did not wait");
    };
    block_on(forth.serve_closure(request));
    assert!(matches!(forth.run(&mut Fuel(1000)), Stop::Finished));
    assert_eq!(forth.stack(), [42]);
    Ok(())
}

#[test]
fn an_async_callback_can_wait_yield_and_be_cancelled() -> Result<(), Error> {
    let mut forth = strict();
    forth.set_fuel_limit(None);
    forth.register_async("nap", async || yield_now().await)?;
    forth.register_async("sum", async |forth: &mut Forth<()>, count: i32, xt: Xt| {
        let mut sum = 0;
        for n in 0..count {
            sum += forth.call_async::<i32>(xt, n).await?;
        }
        Ok::<i32, Error>(sum)
    })?;
    forth.register_async("briefly", async |forth: &mut Forth<()>, xt: Xt| {
        finishes_within(3, forth.call_async::<()>(xt, ()))
    })?;
    assert!(!finishes_within(
        5,
        forth.eval_async("1 :noname begin again ; sum")
    ));
    assert!(!finishes_within(
        5,
        forth.eval_async("1000000 :noname drop 0 ; sum")
    ));
    block_on(forth.eval_async("4 :noname nap dup * ; sum  :noname 1 begin nap again ; briefly"))?;
    assert_eq!(forth.stack(), [14, 0]);
    Ok(())
}

#[test]
fn a_local_word_borrows_and_outlives_being_cancelled() -> Result<(), Error> {
    let (mut sent, context) = (String::new(), Rc::new(RefCell::new(0)));
    let mut forth = AsyncForth::local(Forth::new(Rc::clone(&context), Config::strict())?)?;
    forth.register_local("send", async |calls: &mut Rc<RefCell<i32>>, text: &str| {
        yield_now().await;
        *calls.borrow_mut() += 1;
        sent += text;
    })?;
    assert!(!finishes_within(1, forth.eval(r#"s" lost" send"#)));
    block_on(forth.eval(r#"s" a" send s" b" send"#))?;
    drop(forth);
    assert_eq!((&*sent, *context.borrow()), ("ab", 2));
    Ok(())
}

#[test]
fn it_can_be_given_files() -> Result<(), Error> {
    let mut disk = Disk::default();
    disk.files.insert("lib.fs".into(), ": answer 42 ;".into());
    let mut forth = AsyncForth::from(Forth::new((), Config::default())?).with_files(disk);
    block_on(forth.eval("include lib.fs  answer"))?;
    assert_eq!(forth.stack(), [42]);
    assert_eq!(forth.files_mut().sources, []);
    Ok(())
}
