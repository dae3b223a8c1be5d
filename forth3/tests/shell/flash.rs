//! NOR flash whose power can be cut, with the rules of the strictest chips.

use std::{cell::RefCell, rc::Rc};

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

pub(crate) const SIZE: u32 = 2048;

pub(crate) struct Chip {
    pub(crate) bytes: Vec<u8>,
    /// How many more bytes it changes. The last of them is only half done.
    pub(crate) power: usize,
}

#[derive(Clone)]
pub(crate) struct Flash<const WORD: usize>(pub(crate) Rc<RefCell<Chip>>);

impl<const WORD: usize> Flash<WORD> {
    pub(crate) fn holding(start: &[u8], rest: u8) -> Self {
        let mut bytes = start.to_vec();
        bytes.resize(SIZE as usize, rest);
        let power = usize::MAX;
        Self(Rc::new(Chip { bytes, power }.into()))
    }

    fn change(&self, offset: u32, new: &[u8]) -> Result<(), NorFlashErrorKind> {
        let chip = &mut *self.0.borrow_mut();
        for (byte, new) in chip.bytes[offset as usize..].iter_mut().zip(new) {
            chip.power = chip.power.checked_sub(1).ok_or(NorFlashErrorKind::Other)?;
            *byte = new | if chip.power == 0 { *byte & 0x55 } else { 0 };
        }
        (chip.power > 0)
            .then_some(())
            .ok_or(NorFlashErrorKind::Other)
    }
}

impl<const WORD: usize> ErrorType for Flash<WORD> {
    type Error = NorFlashErrorKind;
}

impl<const WORD: usize> ReadNorFlash for Flash<WORD> {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len()).unwrap();
        bytes.copy_from_slice(&self.0.borrow().bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        SIZE as usize
    }
}

impl<const WORD: usize> NorFlash for Flash<WORD> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = 256;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to).unwrap();
        self.change(from, &vec![0xff; (to - from) as usize])
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).unwrap();
        let chip = self.0.borrow();
        let is_erased = chip.bytes[offset as usize..][..bytes.len()]
            .iter()
            .all(|&byte| byte == 0xff);
        assert!(is_erased || chip.power == 0, "{offset} is written twice");
        drop(chip);
        self.change(offset, bytes)
    }
}
