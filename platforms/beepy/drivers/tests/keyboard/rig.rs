//! The driver on a virtual clock, with a mock of the keyboard's firmware.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use embedded_hal_async::i2c::{ErrorType, I2c, Operation};
use holdall_beepy_drivers::bus::Error;
use holdall_beepy_drivers::keyboard::{Clock, Controller, Interrupt, Keyboard};
use holdall_kernel::console::{Key, KeyAction, KeyEvent, Keyboard as _};
use holdall_kernel::testing::Machine;
use maitake_sync::Mutex;

pub(crate) const V1: u8 = 0x11;
pub(crate) const V3: u8 = 0x38;

/// A key's codes in firmware 1 and in firmware 3.
pub(crate) type Codes = (u8, u8);

pub(crate) const fn letter(letter: u8) -> Codes {
    (letter.to_ascii_uppercase(), letter - b'a' + 4)
}

#[derive(Default)]
pub(crate) struct Firmware {
    pub(crate) registers: HashMap<u8, u8>,
    pub(crate) events: VecDeque<[u8; 2]>,
    pub(crate) absent: bool,
    /// Ends the next write to this register after its number.
    pub(crate) cut_write: Option<u8>,
    /// Never ends the transfer that follows this many.
    pub(crate) hang_after: Option<usize>,
    /// Each register that has been written, with its value.
    pub(crate) writes: Vec<(u8, u8)>,
    /// From the second to the year.
    pub(crate) calendar: [u8; 6],
    /// What that becomes after so many reads of it.
    pub(crate) tick: Option<(usize, [u8; 6])>,
    /// Fails the next read of an event.
    pub(crate) garble_event: bool,
    awaiting_value: Option<u8>,
    reply: Vec<u8>,
}

impl Firmware {
    fn receive(&mut self, byte: u8) {
        if let Some(register) = self.awaiting_value.take() {
            self.registers.insert(register, byte);
            self.writes.push((register, byte));
            if register == 0x2c {
                self.calendar = std::array::from_fn(|i| self.registers[&(0x26 + i as u8)]);
            }
            self.reply.clear();
            return;
        }
        assert!(
            byte & 0x7f < 0x24 || self.registers[&1] != V1,
            "firmware 1 lacks {byte:#x}"
        );
        match byte {
            0x80.. => self.awaiting_value = Some(byte & 0x7f),
            0x00 => self.reply.clear(),
            0x26..=0x2b => {
                match &mut self.tick {
                    Some((0, later)) => self.calendar = *later,
                    Some((reads, _)) => *reads -= 1,
                    None => {}
                }
                self.reply = vec![self.calendar[usize::from(byte - 0x26)]];
            }
            0x04 => self.reply = vec![self.events.len() as u8],
            0x09 => self.reply = self.events.pop_front().unwrap_or_default().into(),
            0x15 | 0x16 => self.reply = vec![self.registers.remove(&byte).unwrap_or(0)],
            0x17 => self.reply = vec![self.registers[&0x17], self.registers[&0x18]],
            _ => self.reply = vec![self.registers[&byte]],
        }
    }
}

pub(crate) struct Bus(Rc<RefCell<Firmware>>);

impl ErrorType for Bus {
    type Error = Error;
}

impl I2c for Bus {
    async fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), Error> {
        let hang_after = self.0.borrow_mut().hang_after.take();
        match hang_after {
            Some(0) => std::future::pending().await,
            later => self.0.borrow_mut().hang_after = later.map(|transfers| transfers - 1),
        }
        let firmware = &mut *self.0.borrow_mut();
        if firmware.absent || address != 0x1f {
            return Err(Error::NoAnswer);
        }
        for operation in operations {
            match operation {
                Operation::Write([register, _]) if firmware.cut_write == Some(register & 0x7f) => {
                    firmware.cut_write = None;
                    firmware.receive(*register);
                    return Err(Error::Bus);
                }
                Operation::Write(bytes) => bytes.iter().for_each(|&byte| firmware.receive(byte)),
                Operation::Read([_, _]) if std::mem::take(&mut firmware.garble_event) => {
                    return Err(Error::Bus);
                }
                // This panics on a read of the wrong length, which would hang the real thing.
                Operation::Read(bytes) => {
                    bytes.copy_from_slice(&std::mem::take(&mut firmware.reply))
                }
            }
        }
        Ok(())
    }
}

pub(crate) struct Rig {
    pub(crate) machine: Machine,
    pub(crate) firmware: Rc<RefCell<Firmware>>,
    pub(crate) controller: Rc<Mutex<Controller<Bus>>>,
    pub(crate) clock: Clock<Bus>,
    pub(crate) told: Rc<RefCell<Vec<String>>>,
    events: Rc<RefCell<Vec<KeyEvent>>>,
    interrupt: &'static Interrupt,
}

impl Rig {
    /// A driver that has not run yet.
    pub(crate) fn unstarted(version: u8) -> Self {
        let registers = [(1, version), (3, 0)].into();
        let firmware = Rc::new(RefCell::new(Firmware {
            registers,
            ..Firmware::default()
        }));
        let machine = Machine::new();
        let controller = Rc::new(Mutex::new(Controller::new(Bus(Rc::clone(&firmware)))));
        let (told, interrupt) = (
            Rc::<RefCell<Vec<_>>>::default(),
            &*Box::leak(Box::default()),
        );
        let log = Rc::clone(&told);
        let mut keyboard = Keyboard::new(
            Rc::clone(&controller),
            interrupt,
            machine.kernel().clone(),
            Rc::new(move |line| log.borrow_mut().push(line.to_string())),
        );
        let rig = Self {
            machine,
            firmware,
            controller,
            clock: keyboard.clock(),
            told,
            events: Rc::default(),
            interrupt,
        };
        let events = Rc::clone(&rig.events);
        rig.machine.kernel().spawn("keyboard", async move {
            loop {
                let event = keyboard.next_event().await;
                events.borrow_mut().push(event);
            }
        });
        rig
    }

    pub(crate) fn new(version: u8) -> Self {
        let rig = Self::unstarted(version);
        rig.wait(10);
        rig
    }

    pub(crate) fn wait(&self, milliseconds: u64) {
        self.machine.run_for(Duration::from_millis(milliseconds));
    }

    /// Queues an event without an interrupt.
    pub(crate) fn queue(&self, (v1, v3): Codes, state: u8) {
        let mut firmware = self.firmware.borrow_mut();
        let event = if firmware.registers[&1] == V1 {
            [state, v1]
        } else {
            [v3, state << 4]
        };
        firmware.events.push_back(event);
    }

    pub(crate) fn pulse(&self) {
        let _ = self.interrupt.push(());
        self.wait(2);
    }

    pub(crate) fn down(&self, key: Codes) {
        self.queue(key, 1);
        self.pulse();
    }

    pub(crate) fn up(&self, key: Codes) {
        self.queue(key, 3);
        self.pulse();
    }

    pub(crate) fn tap(&self, keys: &[Codes]) {
        for &key in keys {
            self.down(key);
            self.up(key);
        }
    }

    pub(crate) fn swipe(&self, x: i8, y: i8) {
        self.firmware
            .borrow_mut()
            .registers
            .extend([(3, 0x40), (0x15, x as u8), (0x16, y as u8)]);
        self.pulse();
    }

    pub(crate) fn events(&self) -> Vec<KeyEvent> {
        self.events.take()
    }

    /// What has been typed since the last call: characters as such, `^` for Ctrl, others by name.
    pub(crate) fn typed(&self) -> String {
        let typing = self
            .events()
            .into_iter()
            .filter(|event| event.action != KeyAction::Release);
        let name = |event: KeyEvent| match event.key {
            Key::Char(c) if event.modifiers.ctrl => format!("^{c}"),
            Key::Char(c) => c.into(),
            key => format!("<{key:?}>"),
        };
        typing.map(name).collect()
    }
}
