//! The functions that the `host-math` feature takes from the system's C library. Otherwise they give
//! the same bits on every platform.

#[cfg(feature = "host-math")]
extern crate std;

macro_rules! functions {
    ($($name:ident($($operand:ident),+) = $method:ident;)*) => {
        $(pub(super) fn $name($($operand: f64),+) -> f64 {
            cfg_select! {
                feature = "host-math" => { f64::$method($($operand),+) }
                _ => { libm::$name($($operand),+) }
            }
        })*
    };
}

functions! {
    pow(x, y) = powf; exp(x) = exp; log(x) = ln; log10(x) = log10;
    sin(x) = sin; cos(x) = cos; tan(x) = tan;
    asin(x) = asin; acos(x) = acos; atan(x) = atan; atan2(y, x) = atan2;
    sinh(x) = sinh; cosh(x) = cosh; tanh(x) = tanh;
}
