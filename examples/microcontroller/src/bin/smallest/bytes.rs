//! Copies and fills a byte at a time. Rust's own routines are faster, and take up to 3.5 KB.
//!
//! The accesses are volatile, or the compiler would have these call themselves.

#![expect(unsafe_code, reason = "the compiler calls these with bare pointers")]

/// Defines a routine under each of the names that the compiler may call it by.
macro_rules! routine {
    ([$($name:ident),*] $arguments:tt $body:block) => {$(
        /// # Safety
        ///
        /// The caller vouches for the regions, as for C's routine.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name $arguments -> *mut u8 $body
    )*};
}

routine!(
    [
        memcpy, memmove, __aeabi_memcpy, __aeabi_memcpy4, __aeabi_memcpy8, __aeabi_memmove,
        __aeabi_memmove4, __aeabi_memmove8
    ]
    (to: *mut u8, from: *const u8, len: usize) {
        for count in 0..len {
            let at = if to.cast_const() < from { count } else { len - 1 - count };
            // SAFETY: the offset is inside both regions.
            unsafe { to.add(at).write_volatile(from.add(at).read_volatile()) }
        }
        to
    }
);

routine!([memset] (to: *mut u8, byte: i32, len: usize) {
    // SAFETY: the offset is inside the region.
    (0..len).for_each(|at| unsafe { to.add(at).write_volatile(byte as u8) });
    to
});

routine!([__aeabi_memset, __aeabi_memset4, __aeabi_memset8] (to: *mut u8, len: usize, byte: i32) {
    // SAFETY: as above.
    (0..len).for_each(|at| unsafe { to.add(at).write_volatile(byte as u8) });
    to
});

routine!([__aeabi_memclr, __aeabi_memclr4, __aeabi_memclr8] (to: *mut u8, len: usize) {
    // SAFETY: as above.
    (0..len).for_each(|at| unsafe { to.add(at).write_volatile(0) });
    to
});
