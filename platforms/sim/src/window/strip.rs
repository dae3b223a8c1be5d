//! The strip under the panel, which shows the stand-ins for the Beepy's lights and pins.

use embedded_graphics::{
    mono_font::{MonoTextStyle, ascii::FONT_5X8},
    pixelcolor::Rgb888,
    prelude::*,
    primitives::Rectangle,
    text::{Baseline, Text},
};
use holdall_board::{Lights, Pin};
use holdall_kernel::console::Frame;
use std::convert::Infallible;

pub(super) const HEIGHT: usize = 12;

const CASE: Rgb888 = Rgb888::new(0x38, 0x3c, 0x40);
const LABEL: Rgb888 = Rgb888::new(0xb0, 0xb4, 0xb8);
const UNUSED: Rgb888 = Rgb888::new(0x70, 0x74, 0x78);
const BLUE: Rgb888 = Rgb888::new(0x30, 0x70, 0xff);
const HIGH: Rgb888 = Rgb888::new(0xff, 0xd0, 0x40);

const LAMP: u32 = 13;
const MARGIN: i32 = 2;

/// Fills `pixels`, which are [`HEIGHT`] lines of the window.
pub(super) fn draw(pixels: &mut [u32], lights: Lights) {
    let mut strip = Strip { pixels, x: 0 };
    let Ok(()) = strip.clear(CASE);
    let ([red, green, blue], keys) = (lights.led, lights.backlight);
    let own_led = if lights.blue_led { BLUE } else { Rgb888::BLACK };
    for (name, light) in [
        ("LED", Rgb888::new(red, green, blue)),
        ("blue", own_led),
        ("keys", Rgb888::new(keys, keys, keys)),
    ] {
        strip.label(name);
        strip.lamp("", light, light);
    }
    strip.label("pins");
    for (number, level) in Pin::NUMBERS.into_iter().zip(lights.pins) {
        let (ink, paper) = match level {
            None => (UNUSED, CASE),
            Some(false) => (LABEL, Rgb888::BLACK),
            Some(true) => (Rgb888::BLACK, HIGH),
        };
        strip.lamp(&number.to_string(), ink, paper);
    }
}

/// Takes its parts from left to right.
struct Strip<'a> {
    pixels: &'a mut [u32],
    x: i32,
}

impl Strip<'_> {
    fn label(&mut self, text: &str) {
        self.x += 2 * MARGIN;
        self.x = self.write(text, LABEL) + MARGIN;
    }

    fn lamp(&mut self, text: &str, ink: Rgb888, paper: Rgb888) {
        let area = Rectangle::new(Point::new(self.x, 1), Size::new(LAMP, HEIGHT as u32 - 2));
        let Ok(()) = self.fill_solid(&area, paper);
        self.write(text, ink);
        self.x += LAMP.cast_signed() + MARGIN;
    }

    /// Says where the text ends.
    fn write(&mut self, text: &str, ink: Rgb888) -> i32 {
        let place = Point::new(self.x + MARGIN, MARGIN);
        let style = MonoTextStyle::new(&FONT_5X8, ink);
        let Ok(end) = Text::with_baseline(text, place, style, Baseline::Top).draw(self);
        end.x
    }
}

impl OriginDimensions for Strip<'_> {
    fn size(&self) -> Size {
        Size::new(Frame::WIDTH as u32, HEIGHT as u32)
    }
}

impl DrawTarget for Strip<'_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, pixels: I) -> Result<(), Infallible>
    where
        I: IntoIterator<Item = Pixel<Rgb888>>,
    {
        for Pixel(point, colour) in pixels {
            if self.bounding_box().contains(point) {
                let place = point.y as usize * Frame::WIDTH + point.x as usize;
                self.pixels[place] = colour.into_storage();
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(lights: Lights) -> Vec<u32> {
        let mut pixels = vec![0; Frame::WIDTH * HEIGHT];
        draw(&mut pixels, lights);
        pixels
    }

    #[test]
    fn every_light_and_every_pin_has_a_whole_lamp() {
        let lit = |lights, colour| drawn(lights).iter().filter(|&&it| it == colour).count();
        let (dark, whole) = (Lights::default(), LAMP as usize * (HEIGHT - 2));
        let (led, blue_led, backlight) = ([1, 2, 3], true, 9);
        assert_eq!(lit(Lights { led, ..dark }, 0x01_0203), whole);
        assert_eq!(lit(Lights { blue_led, ..dark }, 0x30_70ff), whole);
        assert_eq!(lit(Lights { backlight, ..dark }, 0x09_0909), whole);
        for index in 0..Pin::NUMBERS.len() {
            let mut lights = dark;
            lights.pins[index] = Some(true);
            let figures = lit(lights, 0) - lit(dark, 0);
            assert_eq!(lit(lights, 0xff_d040) + figures, whole);
        }
    }
}
