//! A device for the stand-in's I2C bus. Most sensors' registers are reached in the same way, so a
//! script can fill it with their readings.

/// 256 bytes, and a place among them that moves on with each byte and wraps.
pub(super) struct Eeprom {
    bytes: [u8; 256],
    place: u8,
}

impl Eeprom {
    pub(super) const ERASED: Self = Self {
        bytes: [0xff; _],
        place: 0,
    };

    /// The first byte is the place for the rest, and for the next read.
    pub(super) fn write(&mut self, outgoing: &[u8]) {
        if let Some((&place, data)) = outgoing.split_first() {
            self.place = place;
            data.iter().for_each(|&byte| *self.next() = byte);
        }
    }

    pub(super) fn read(&mut self, incoming: &mut [u8]) {
        incoming.fill_with(|| *self.next());
    }

    fn next(&mut self) -> &mut u8 {
        let place = usize::from(self.place);
        self.place = self.place.wrapping_add(1);
        &mut self.bytes[place]
    }
}
