//! The requests of Linux's terminal, framebuffer and clock drivers. Each constant pairs a number
//! with the type that the kernel's header gives it.

#![allow(unsafe_code)]

use std::{
    ffi::{c_int, c_uint, c_ulong},
    io,
    marker::PhantomData,
    os::fd::AsFd,
};

use rustix::ioctl::{IntegerSetter, Opcode, Updater, ioctl, opcode};

/// A request whose argument is a number.
pub(crate) struct WithNumber<const OPCODE: Opcode>(());

/// A request that reads or fills a `T`, which is made of integers alone.
pub(crate) struct WithStruct<const OPCODE: Opcode, T>(PhantomData<T>);

impl<const OPCODE: Opcode> WithNumber<OPCODE> {
    pub(crate) fn call(self, device: impl AsFd, number: c_uint) -> io::Result<()> {
        // SAFETY: only this file makes requests, and none of this kind takes its number for an
        // address.
        Ok(unsafe { ioctl(device, IntegerSetter::<OPCODE>::new_usize(number as usize)) }?)
    }
}

impl<const OPCODE: Opcode, T> WithStruct<OPCODE, T> {
    pub(crate) fn call(self, device: impl AsFd, mut value: T) -> io::Result<T> {
        // SAFETY: only this file makes requests. Each names the type that its driver reads or
        // writes, and any bytes are a value of that type.
        unsafe { ioctl(device, Updater::<OPCODE, T>::new(&mut value)) }?;
        Ok(value)
    }

    pub(crate) fn get(self, device: impl AsFd) -> io::Result<T>
    where
        T: Default,
    {
        self.call(device, T::default())
    }
}

pub(crate) const TIOCGDEV: WithStruct<{ opcode::read::<c_uint>(b'T', 0x32) }, c_uint> =
    WithStruct(PhantomData);

pub(crate) const KDSETMODE: WithNumber<0x4b3a> = WithNumber(());
pub(crate) const KDGETMODE: WithStruct<0x4b3b, c_uint> = WithStruct(PhantomData);
pub(crate) const KDGKBMODE: WithStruct<0x4b44, c_uint> = WithStruct(PhantomData);
pub(crate) const KDSKBMODE: WithNumber<0x4b45> = WithNumber(());
pub(crate) const KDGKBENT: WithStruct<0x4b46, KeymapEntry> = WithStruct(PhantomData);
pub(crate) const KDGKBLED: WithStruct<0x4b64, u8> = WithStruct(PhantomData);
pub(crate) const KDSKBLED: WithNumber<0x4b65> = WithNumber(());

pub(crate) const VT_SETMODE: WithStruct<0x5602, SwitchingMode> = WithStruct(PhantomData);
pub(crate) const VT_GETSTATE: WithStruct<0x5603, TerminalsState> = WithStruct(PhantomData);
pub(crate) const VT_RELDISP: WithNumber<0x5605> = WithNumber(());
pub(crate) const VT_ACTIVATE: WithNumber<0x5606> = WithNumber(());

pub(crate) const FBIOGET_VSCREENINFO: WithStruct<0x4600, VariableInfo> = WithStruct(PhantomData);
pub(crate) const FBIOPUT_VSCREENINFO: WithStruct<0x4601, VariableInfo> = WithStruct(PhantomData);
pub(crate) const FBIOGET_FSCREENINFO: WithStruct<0x4602, FixedInfo> = WithStruct(PhantomData);
pub(crate) const FBIOGET_CON2FBMAP: WithStruct<0x460f, ConsoleMap> = WithStruct(PhantomData);
pub(crate) const FBIOBLANK: WithNumber<0x4611> = WithNumber(());

pub(crate) const RTC_SET_TIME: WithStruct<{ opcode::write::<RtcTime>(b'p', 0x0a) }, RtcTime> =
    WithStruct(PhantomData);

/// `struct kbentry`.
#[repr(C)]
pub(crate) struct KeymapEntry {
    pub(crate) table: u8,
    pub(crate) code: u8,
    pub(crate) value: u16,
}

/// `struct vt_mode`. The default leaves switching to the kernel.
#[derive(Default)]
#[repr(C)]
pub(crate) struct SwitchingMode {
    pub(crate) asks_process: u8,
    pub(crate) waits: u8,
    pub(crate) release_signal: i16,
    pub(crate) acquire_signal: i16,
    pub(crate) unused: i16,
}

/// `struct vt_stat`.
#[derive(Default)]
#[repr(C)]
pub(crate) struct TerminalsState {
    pub(crate) active: u16,
    signal: u16,
    /// A bit for each of the first 15 terminals, by its number.
    pub(crate) in_use: u16,
}

/// `struct fb_bitfield`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Bits {
    pub(crate) offset: u32,
    pub(crate) length: u32,
    msb_right: u32,
}

/// `struct fb_var_screeninfo`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct VariableInfo {
    pub(crate) width: u32,
    pub(crate) height: u32,
    virtual_size: [u32; 2],
    pub(crate) x_offset: u32,
    pub(crate) y_offset: u32,
    pub(crate) bits_per_pixel: u32,
    grayscale: u32,
    colours: [Bits; 3],
    pub(crate) opacity: Bits,
    nonstandard: u32,
    pub(crate) activate: u32,
    rest: [u32; 18],
}

/// `struct fb_fix_screeninfo`.
#[derive(Default)]
#[repr(C)]
pub(crate) struct FixedInfo {
    id: [u8; 16],
    memory_start: c_ulong,
    memory_length: u32,
    kinds: [u32; 3],
    steps: [u16; 3],
    pub(crate) line_length: u32,
    registers_start: c_ulong,
    registers_length: u32,
    accelerator: u32,
    capabilities: [u16; 3],
}

/// `struct fb_con2fbmap`.
#[repr(C)]
pub(crate) struct ConsoleMap {
    pub(crate) terminal: u32,
    pub(crate) framebuffer: u32,
}

/// `struct rtc_time`.
#[derive(Default)]
#[repr(C)]
pub(crate) struct RtcTime {
    pub(crate) second: c_int,
    pub(crate) minute: c_int,
    pub(crate) hour: c_int,
    pub(crate) day: c_int,
    pub(crate) month_from_zero: c_int,
    pub(crate) years_since_1900: c_int,
    pub(crate) unused: [c_int; 3],
}

const _: () = {
    assert!(size_of::<VariableInfo>() == 160);
    assert!(size_of::<FixedInfo>() == if size_of::<c_ulong>() == 8 { 80 } else { 68 });
};
