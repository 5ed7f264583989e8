//! Finds what a loaded library exports.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};

/// The address of `name` in the library that holds the address `inside`.
pub fn beside(inside: usize, name: &CStr) -> Option<*mut c_void> {
    exported_by(&library_at(inside)?, name)
}

/// The path of the library that holds the address `inside`.
pub fn library_at(inside: usize) -> Option<CString> {
    // SAFETY: `dladdr` only compares the address, and fills `info` with a path that outlives this call.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(inside as *const c_void, &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| CStr::from_ptr(info.dli_fname).into())
    }
}

/// The address of `name` in a library that is already loaded.
pub fn exported_by(path: &CStr, name: &CStr) -> Option<*mut c_void> {
    // SAFETY: `RTLD_NOLOAD` runs no code, and the library stays loaded for whoever loaded it first.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if library.is_null() {
            return None;
        }
        let symbol = libc::dlsym(library, name.as_ptr());
        libc::dlclose(library);
        (!symbol.is_null()).then_some(symbol)
    }
}

/// Keeps the library that holds the address `inside` loaded until the process ends.
pub fn keep_loaded(inside: usize) {
    if let Some(path) = library_at(inside) {
        // SAFETY: `RTLD_NOLOAD` runs no code. The handle is never closed.
        unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
    }
}

/// The paths of the loaded libraries, where the system lists them.
#[cfg(target_os = "linux")]
pub fn loaded_libraries() -> Option<Vec<CString>> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> libc::c_int {
        // SAFETY: the loader describes one library, and passes on the list given below.
        unsafe {
            if !(*info).dlpi_name.is_null() {
                (*paths.cast::<Vec<CString>>()).push(CStr::from_ptr((*info).dlpi_name).into());
            }
        }
        0
    }
    let mut paths: Vec<CString> = Vec::new();
    // SAFETY: `paths` outlives the call, and is of the type that `add` expects.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut paths).cast()) };
    Some(paths)
}

#[cfg(not(target_os = "linux"))]
pub fn loaded_libraries() -> Option<Vec<CString>> {
    None
}
