//! Finds what a loaded library exports.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};

/// The address of `name` in the library that holds the address `inside`.
pub fn beside(inside: usize, name: &CStr) -> Option<*mut c_void> {
    // SAFETY: `dladdr` only compares the address, and fills `info` with a path that outlives these calls.
    // `RTLD_NOLOAD` runs no code, and the library stays loaded for whoever loaded it first.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(inside as *const c_void, &mut info) == 0 {
            return None;
        }
        let library = libc::dlopen(info.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if library.is_null() {
            return None;
        }
        let symbol = libc::dlsym(library, name.as_ptr());
        libc::dlclose(library);
        (!symbol.is_null()).then_some(symbol)
    }
}
