//! Runs a function when the process ends in a way that the JVM does not announce.
#![allow(unsafe_code)]

use libc::{c_char, c_int};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::time::Duration;

/// The function, and the process that asked for it: a forked child inherits the hooks.
static HANDLER: OnceLock<(fn(), u32)> = OnceLock::new();

/// Calls `handler` when anyone calls `exit`.
pub fn on_exit(handler: fn()) {
    if HANDLER.set((handler, std::process::id())).is_ok() {
        // SAFETY: the C library forgets the function before it unloads this library.
        unsafe { libc::atexit(run_handler) };
    }
}

/// Calls that handler also when the library that holds the address `inside` calls `_exit` or `abort`, which have no
/// hooks. The library must have been loaded with `RTLD_NOW`, as the launcher loads the JVM.
pub fn on_quick_exit_of(inside: usize) {
    extern "C" fn exit(status: c_int) -> ! {
        run_handler();
        // SAFETY: it is what the caller meant to call.
        unsafe { libc::_exit(status) }
    }
    extern "C" fn abort() -> ! {
        run_handler();
        std::process::abort()
    }
    redirect(inside, libc::_exit as *const () as usize, exit as *const () as usize);
    redirect(inside, libc::abort as *const () as usize, abort as *const () as usize);
}

/// Has a thread call `handler` before that library runs a command, which may kill this process. The command waits
/// for it, up to `patience`. It is started from a child of `vfork`, which can do little more than use a socket.
pub fn before_commands_of(inside: usize, handler: fn(), patience: Duration) -> io::Result<()> {
    type Strings = *const *mut c_char;
    static SOCKET: OnceLock<UnixStream> = OnceLock::new();
    fn wait_for_handler() {
        let _ =
            SOCKET.get().map(|mut socket| socket.write_all(&[0]).and_then(|()| socket.read_exact(&mut [0])));
    }
    unsafe extern "C" fn execve(path: *const c_char, words: Strings, variables: Strings) -> c_int {
        wait_for_handler();
        // SAFETY: it is what the caller meant to call.
        unsafe { libc::execve(path, words.cast(), variables.cast()) }
    }
    unsafe extern "C" fn spawn(
        child: *mut libc::pid_t,
        path: *const c_char,
        actions: *const libc::posix_spawn_file_actions_t,
        attributes: *const libc::posix_spawnattr_t,
        words: Strings,
        variables: Strings,
    ) -> c_int {
        wait_for_handler();
        // SAFETY: it is what the caller meant to call.
        unsafe { libc::posix_spawn(child, path, actions, attributes, words, variables) }
    }
    let (asking, mut answering) = UnixStream::pair()?;
    asking.set_read_timeout(Some(patience))?;
    std::thread::Builder::new().name("pprof writer".into()).spawn(move || -> io::Result<()> {
        loop {
            answering.read_exact(&mut [0])?;
            handler();
            answering.write_all(&[0])?;
        }
    })?;
    SOCKET.get_or_init(|| asking);
    redirect(inside, libc::execve as *const () as usize, execve as *const () as usize);
    redirect(inside, libc::posix_spawn as *const () as usize, spawn as *const () as usize);
    Ok(())
}

extern "C" fn run_handler() {
    HANDLER.get().filter(|(_, process)| *process == std::process::id()).inspect(|(handler, _)| handler());
}

/// Replaces a function's address in a library's table of imports, which is part of its writable segments.
#[cfg(target_os = "linux")]
fn redirect(inside: usize, from: usize, to: usize) {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, asked: *mut libc::c_void) -> i32 {
        // SAFETY: the loader describes one library, and passes on the addresses given below.
        let ([inside, from, to], base, headers) = unsafe {
            let headers = std::slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
            (*asked.cast::<[usize; 3]>(), (*info).dlpi_addr as usize, headers)
        };
        let segments = |kind, flags| {
            let chosen = headers.iter().filter(move |it| it.p_type == kind && it.p_flags & flags == flags);
            chosen.map(|it| base + it.p_vaddr as usize..base + (it.p_vaddr + it.p_filesz) as usize)
        };
        if !segments(libc::PT_LOAD, 0).any(|it| it.contains(&inside)) {
            return 0;
        }
        let (page, word) = (crate::pages::page_bytes(), size_of::<usize>());
        for segment in segments(libc::PT_LOAD, libc::PF_W) {
            for address in (segment.start.next_multiple_of(word)..segment.end / word * word).step_by(word) {
                // SAFETY: an aligned word of a segment that is mapped.
                let entry = unsafe { AtomicUsize::from_ptr(address as *mut usize) };
                if entry.load(Relaxed) != from {
                    continue;
                }
                // The loader protects the whole pages of this range once it has filled them.
                let is_protected = segments(libc::PT_GNU_RELRO, 0)
                    .any(|it| (it.start..it.end / page * page).contains(&address));
                // SAFETY: the page is the library's data, and gets its protection back.
                let protect = |access| unsafe { libc::mprotect((address / page * page) as _, page, access) };
                if !is_protected {
                    entry.store(to, Relaxed);
                } else if protect(libc::PROT_READ | libc::PROT_WRITE) == 0 {
                    entry.store(to, Relaxed);
                    protect(libc::PROT_READ);
                }
            }
        }
        1
    }
    // SAFETY: the addresses outlive the call, and are of the type that `visit` expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), [inside, from, to].as_mut_ptr().cast()) };
}

#[cfg(not(target_os = "linux"))]
fn redirect(_: usize, _: usize, _: usize) {}
