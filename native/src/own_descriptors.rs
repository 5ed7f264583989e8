//! Runs work that opens files, although the program may have used up its descriptors or the caller's stack.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::thread;

/// Runs `work` on a new thread, which has no descriptors open but the standard three. If the system will start no
/// thread, the calling one does it.
pub fn with_own_descriptors<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let work = Mutex::new(Some(work));
    let run = || work.lock().unwrap().take().expect("it runs once")();
    thread::scope(|scope| {
        let spawned = thread::Builder::new().name("pprof writer".into()).spawn_scoped(scope, || {
            leave_shared_descriptors();
            run()
        });
        match spawned {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => run(),
        }
    })
}

/// A spare descriptor would not do: a server that has run out takes each one as soon as it is closed.
fn leave_shared_descriptors() {
    #[cfg(target_os = "linux")]
    // SAFETY: this closes nothing in the table that other threads use, and the calling one owns no descriptor.
    // Linux before 5.9 has only `unshare`, which containers commonly forbid.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_UNSHARE) != 0
            && libc::unshare(libc::CLONE_FILES) == 0
        {
            (3..64).for_each(|descriptor| _ = libc::close(descriptor));
        }
    }
}
