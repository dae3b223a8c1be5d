//! Channels between Rust drivers and Forth tasks.

use std::{
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, Wake, Waker},
};

use holdall_kernel::{
    Channel, ChannelError, Message, Vm,
    forth3::{Error, ThrowCode},
    testing::{Machine, Shell},
};

use crate::{MS, error, heap, ok};

holdall_kernel::words! {
    static WORDS: "test" {
        "device" "( -- chan )" "The driver's channel." => device,
        "adopt" "( chan -- )" "Make this the driver's channel." => adopt,
    }
}

fn device(vm: &mut Vm) -> Result<(), Error> {
    let channel = vm.host().kernel().service::<Channel>().unwrap();
    let handle = channel.handle(vm.host_mut())?;
    vm.push(handle)
}

fn adopt(vm: &mut Vm) -> Result<(), Error> {
    let handle = vm.pop()?;
    let channel = Channel::from_handle(vm.host(), handle)?;
    vm.host().kernel().provide(Rc::new(channel));
    Ok(())
}

fn serve(machine: &Machine, capacity: usize) -> (Channel, Shell<'_>) {
    let channel = Channel::new(machine.kernel(), capacity).unwrap();
    machine.kernel().provide(Rc::new(channel.clone()));
    machine.kernel().add_words(&WORDS);
    (channel, machine.shell())
}

#[test]
fn a_driver_waits_for_room_and_a_task_reads_to_the_end() {
    let machine = Machine::new();
    let (channel, shell) = serve(&machine, 2);
    let sender = channel.clone();
    machine.kernel().spawn("driver", async move {
        sender.send_bytes(b"hi").await.unwrap();
        for n in 0..5 {
            sender.send(n).await.unwrap();
        }
        sender.close();
    });
    shell.wait(MS);
    assert_eq!(channel.len(), 2);
    assert_eq!(ok(&shell, "pad pad 9 device chan::recv_bytes type"), "hi");
    let all = ": all begin device chan::next while . repeat ; all";
    assert_eq!(ok(&shell, all), "0 1 2 3 4");
    assert!(channel.is_empty() && channel.is_closed());
}

#[test]
fn a_driver_receives_both_kinds_of_message_and_then_the_close() {
    let machine = Machine::new();
    let (channel, shell) = serve(&machine, 1);
    let talk =
        ": talk 5 ms 7 device chan::send s\" go\" device chan::send_bytes device chan::close ;";
    ok(&shell, &format!("{talk} ' talk spawn"));
    let heard = machine.block_on(async move {
        [
            channel.recv().await,
            channel.recv().await,
            channel.recv().await,
        ]
    });
    let (cell, bytes) = (Message::Cell(7), Message::Bytes(b"go".into()));
    assert_eq!(heard, [Ok(cell), Ok(bytes), Err(ChannelError::Closed)]);
}

#[test]
fn a_close_ends_the_waits_of_drivers_and_of_tasks() {
    let machine = Machine::new();
    let (channel, shell) = serve(&machine, 1);
    ok(&shell, "1 device chan::send");
    ok(
        &shell,
        ": more 2 device chan::send ;  0 ' more task::fork  1 ms",
    );
    ok(&shell, ": shut 5 ms device chan::close ;  ' shut spawn");
    let sender = channel.clone();
    let sent = machine.block_on(async move { sender.send(3).await });
    assert_eq!(sent, Err(ChannelError::Closed));
    assert!(ok(&shell, "task::join .").ends_with("-4004"));
    assert_eq!(channel.try_send_bytes(b"x"), Err(ChannelError::Closed));
    assert_eq!(channel.try_recv(), Ok(Message::Cell(1)));
    assert_eq!(channel.try_recv(), Err(ChannelError::Closed));
}

#[test]
fn a_driver_does_not_overtake_a_task_that_is_in_line() {
    let machine = Machine::new();
    let (channel, shell) = serve(&machine, 1);
    assert_eq!(channel.try_recv(), Err(ChannelError::WouldWait));
    ok(&shell, "device 1 ' chan::recv task::fork  1 ms");
    assert_eq!(channel.try_send(5), Ok(()));
    assert_eq!(channel.try_send(6), Err(ChannelError::WouldWait));
    assert_eq!(channel.try_recv(), Err(ChannelError::WouldWait));
    assert_eq!(ok(&shell, "task::join 2drop ."), "5");
}

#[derive(Default)]
struct Bell(AtomicBool);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

#[test]
fn a_wait_wakes_its_latest_waker_and_passes_its_turn_on_when_dropped() {
    let machine = Machine::new();
    let (channel, _shell) = serve(&machine, 1);
    let mut silent = Context::from_waker(Waker::noop());
    let (mut first, mut second) = (Box::pin(channel.recv()), Box::pin(channel.recv()));
    let bells = [&mut first, &mut second].map(|wait| {
        let bell = Arc::<Bell>::default();
        let waker = Waker::from(Arc::clone(&bell));
        assert!(wait.as_mut().poll(&mut silent).is_pending());
        assert!(
            wait.as_mut()
                .poll(&mut Context::from_waker(&waker))
                .is_pending()
        );
        bell
    });
    let rung = || bells.each_ref().map(|bell| bell.0.load(Relaxed));
    channel.try_send(9).unwrap();
    assert_eq!(rung(), [true, false]);
    drop(first);
    assert_eq!(rung(), [true, true]);
    assert_eq!(
        second.as_mut().poll(&mut silent),
        Poll::Ready(Ok(Message::Cell(9)))
    );
}

#[test]
fn a_task_has_one_handle_however_often_it_asks() {
    let machine = Machine::new();
    let (channel, shell) = serve(&machine, 3);
    assert_eq!(ok(&shell, "device 1 chan::new drop device = ."), "-1");
    assert_eq!(
        ok(&shell, "device bag::drop  4 device chan::send bag")
            .lines()
            .count(),
        2
    );
    assert_eq!(channel.try_recv(), Ok(Message::Cell(4)));
}

#[test]
fn a_task_can_give_a_driver_its_own_channel() {
    let machine = Machine::new();
    let (_, shell) = serve(&machine, 1);
    ok(&shell, "2 chan::new constant mine  mine adopt");
    let channel = machine.kernel().service::<Channel>().unwrap();
    channel.try_send(8).unwrap();
    assert_eq!(ok(&shell, "mine chan::recv ."), "8");
    let task = error(&shell, "0 ' depth task::fork adopt");
    assert_eq!(task, "expected a channel handle, not a task");
}

#[test]
fn what_does_not_fit_is_refused() {
    let machine = heap::machine(4 << 20);
    let (channel, _shell) = serve(&machine, 1);
    let code = |capacity| Channel::new(machine.kernel(), capacity).unwrap_err().code();
    assert_eq!(code(0), ThrowCode::INVALID_ARGUMENT);
    assert_eq!(code(usize::MAX), ThrowCode::OUT_OF_MEMORY);
    let long = vec![0; 2 << 20];
    assert_eq!(
        channel.try_send_bytes(&long),
        Err(ChannelError::OutOfMemory)
    );
    assert!(channel.is_empty());
}
