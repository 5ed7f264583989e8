//! Runs work that opens files, although the program may have used up its descriptors or the caller's stack.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};
use std::{fs, mem, thread};

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

/// The writers that wait for work. A new thread would soon get another of malloc's arenas, each of which then keeps
/// the megabytes that a profile took.
static IDLE: Mutex<Vec<Sender<Job>>> = Mutex::new(Vec::new());

/// Runs `work` on a thread that has none of the program's descriptors, not even stderr. If the system will start no
/// thread, the calling one does it.
pub fn with_own_descriptors<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let idle = IDLE.lock().unwrap().pop();
    let Some(writer) = idle.or_else(start_writer) else { return work() };
    let (outcome, is_done) = channel();
    let job: Job = Box::new(move || _ = outcome.send(catch_unwind(AssertUnwindSafe(work))));
    // SAFETY: only the lifetime changes. This call goes on only once the job has dropped its sender, and by then it
    // has run or dropped `work`.
    let _ = writer.send(unsafe { mem::transmute::<Job, Job<'static>>(job) });
    let outcome = is_done.iter().last().expect("a writer runs every job");
    IDLE.lock().unwrap().push(writer);
    outcome.unwrap_or_else(|cause| panic!("the writer failed: {:?}", cause.downcast_ref::<String>()))
}

fn start_writer() -> Option<Sender<Job<'static>>> {
    let (writer, jobs) = channel::<Job>();
    let run = move || {
        if leave_shared_descriptors() {
            // So that no output is taken for a standard stream.
            (0..3).for_each(|_| mem::forget(fs::File::open("/dev/null")));
        }
        jobs.into_iter().for_each(|job| job());
    };
    thread::Builder::new().name("pprof writer".into()).spawn(run).ok().map(|_| writer)
}

/// A spare descriptor would not do: a server that has run out takes each one as soon as it is closed. A copy that stayed
/// open here would keep a socket or a pipe from closing. Returns whether the thread has a table of its own.
#[cfg(target_os = "linux")]
fn leave_shared_descriptors() -> bool {
    // SAFETY: this closes nothing in the table that other threads use, and the calling one owns no descriptor.
    // Linux before 5.9 has only `unshare`, which containers commonly forbid.
    unsafe {
        libc::syscall(libc::SYS_close_range, 0, u32::MAX, libc::CLOSE_RANGE_UNSHARE) == 0
            || libc::unshare(libc::CLONE_FILES) == 0 && {
                // The listing needs one.
                libc::close(0);
                let open =
                    fs::read_dir(format!("/proc/self/task/{}/fd", crate::thread::OsThread::current().0))
                        .into_iter()
                        .flatten()
                        .flatten();
                let open = Vec::from_iter(open.filter_map(|it| it.file_name().to_str()?.parse().ok()));
                open.into_iter().for_each(|descriptor| _ = libc::close(descriptor));
                true
            }
    }
}

#[cfg(not(target_os = "linux"))]
fn leave_shared_descriptors() -> bool {
    false
}
