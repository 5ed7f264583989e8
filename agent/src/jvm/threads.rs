//! Java threads and their stacks.

use super::tool::{self, take_string};
use super::{Argument, Env, Error, FieldId, Local, MethodId, Object, Result};
use crate::support::guarded;
use jvmti_bindings::sys::jni::{JNI_OK, JNI_VERSION_1_8, JNIEnv, JavaVMAttachArgs, jobject};
use jvmti_bindings::sys::jvmti::{self as sys, jvmtiEnv, jvmtiFrameInfo, jvmtiThreadInfo};
use pprof_native::thread::OsThread;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub method: MethodId,
    /// The bytecode offset, or -1 in a native method.
    pub location: i64,
}

type Work = Box<dyn FnOnce(&Env) + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JavaState {
    /// Or blocked in native code.
    Runnable,
    /// At a monitor.
    Blocked,
    Waiting,
}

impl Env {
    /// The live platform threads.
    pub fn threads(&self) -> Result<Vec<Local<'_>>> {
        let (mut count, mut start) = (0, null_mut());
        // SAFETY: on success JVMTI has allocated `count` local references.
        unsafe { jvmti!(GetAllThreads, &mut count, &mut start).map(|()| self.own_all(start, count)) }
    }

    /// It may be virtual.
    pub fn current_thread(&self) -> Option<Local<'_>> {
        let mut thread = null_mut();
        // SAFETY: writes only `thread`.
        unsafe { jvmti!(GetCurrentThread, &mut thread) }.ok().and_then(|()| self.own(thread))
    }

    /// As `Thread.threadId` gives it.
    pub fn thread_id(&self, thread: &Object) -> u64 {
        static FIELD: OnceLock<Option<FieldId>> = OnceLock::new();
        self.long_of_thread(thread, c"tid", &FIELD)
    }

    /// The calling thread, or its carrier if it is virtual.
    pub fn current_platform_thread(&self) -> Option<Local<'_>> {
        let thread = self.current_thread()?;
        self.related_thread(tool::facts().carrier_of, &thread).or(Some(thread))
    }

    fn related_thread(
        &self,
        extension: Option<sys::jvmtiExtensionFunction>,
        thread: &Object,
    ) -> Option<Local<'_>> {
        let mut related: jobject = null_mut();
        // SAFETY: both extensions take a thread, and where to put a local reference.
        let code = unsafe { extension?(tool::raw(), thread.0, &raw mut related) };
        Error::check("a thread extension", code).ok().and_then(|()| self.own(related))
    }

    pub fn thread_name(&self, thread: &Object) -> Result<String> {
        self.name_and_daemon(thread).map(|it| it.0)
    }

    pub fn is_daemon(&self, thread: &Object) -> bool {
        self.name_and_daemon(thread).is_ok_and(|it| it.1)
    }

    fn name_and_daemon(&self, thread: &Object) -> Result<(String, bool)> {
        // SAFETY: all zeroes is a valid description, and on success JVMTI has allocated what it refers to.
        unsafe {
            let mut info: jvmtiThreadInfo = std::mem::zeroed();
            jvmti!(GetThreadInfo, thread.0, &mut info)?;
            drop((self.own(info.thread_group), self.own(info.context_class_loader)));
            Ok((take_string(info.name), info.is_daemon != 0))
        }
    }

    pub fn state(&self, thread: &Object) -> JavaState {
        let mut state = 0;
        // SAFETY: writes only `state`.
        let _ = unsafe { jvmti!(GetThreadState, thread.0, &mut state) };
        match state {
            _ if state & sys::JVMTI_THREAD_STATE_RUNNABLE != 0 => JavaState::Runnable,
            _ if state & sys::JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER != 0 => JavaState::Blocked,
            _ => JavaState::Waiting,
        }
    }

    /// The address of HotSpot's own record of the thread, or 0.
    pub fn record_of(&self, thread: &Object) -> u64 {
        static FIELD: OnceLock<Option<FieldId>> = OnceLock::new();
        self.long_of_thread(thread, c"eetop", &FIELD)
    }

    fn long_of_thread(&self, thread: &Object, name: &CStr, field: &OnceLock<Option<FieldId>>) -> u64 {
        let find = || self.field(&*self.find_class(c"java/lang/Thread").ok()?, name, c"J").ok();
        field.get_or_init(find).map_or(0, |field| self.long_field(thread, field))
    }

    /// As `System.nanoTime` has it.
    pub fn nano_time(&self) -> u64 {
        let mut ns = 0;
        // SAFETY: writes only `ns`.
        let _ = unsafe { jvmti!(GetTime, &mut ns) };
        ns as u64
    }

    pub fn thread_cpu_ns(&self, thread: &Object) -> Result<u64> {
        let mut ns = 0;
        // SAFETY: writes only `ns`.
        unsafe { jvmti!(GetThreadCpuTime, thread.0, &mut ns) }.map(|()| ns as u64)
    }

    /// The kernel's thread for each Java thread. JVMTI does not tell, but the two share a CPU clock that counts
    /// nanoseconds, so only one kernel thread's readings enclose the JVM's.
    pub fn os_threads(&self, threads: &[Local]) -> Vec<Option<OsThread>> {
        let all = OsThread::all();
        let before: Vec<_> = all.iter().map(|thread| thread.cpu_ns()).collect();
        let readings: Vec<_> = threads.iter().map(|thread| self.thread_cpu_ns(thread).ok()).collect();
        let after: Vec<_> = all.iter().map(|thread| thread.cpu_ns()).collect();
        let identify = |(thread, reading): (&Local, Option<u64>)| {
            let near =
                (0..all.len()).filter(|&i| reading.is_some() && (before[i]..=after[i]).contains(&reading));
            let mut same = near.map(|i| all[i]).filter(|os| {
                (0..3).all(|_| {
                    let (before, reading) = (os.cpu_ns(), self.thread_cpu_ns(thread).ok());
                    reading.is_some() && (before..=os.cpu_ns()).contains(&reading)
                })
            });
            same.next().filter(|_| same.next().is_none())
        };
        threads.iter().zip(readings).map(identify).collect()
    }

    /// Up to `limit` frames of the real stack, innermost first. The thread stops at a safepoint for this.
    pub fn stack_trace(&self, thread: &Object, limit: usize) -> Result<Vec<Frame>> {
        self.frames_of(thread.0, limit)
    }

    /// The same for the calling thread, which may be virtual.
    pub fn own_stack_trace(&self, limit: usize) -> Result<Vec<Frame>> {
        self.frames_of(null_mut(), limit)
    }

    fn frames_of(&self, thread: jobject, limit: usize) -> Result<Vec<Frame>> {
        let (mut frames, mut count) = (Vec::<jvmtiFrameInfo>::with_capacity(limit), 0);
        // SAFETY: the JVM fills `count` frames, and no more than `limit`.
        unsafe {
            jvmti!(GetStackTrace, thread, 0, limit as i32, frames.as_mut_ptr(), &mut count)?;
            frames.set_len(count as usize);
        }
        Ok(frames
            .iter()
            .map(|frame| Frame { method: MethodId(frame.method as usize), location: frame.location })
            .collect())
    }

    /// The virtual thread that `carrier` is running, if any.
    pub fn mounted_on(&self, carrier: &Object) -> Option<Local<'_>> {
        self.related_thread(tool::facts().mounted_on, carrier)
    }

    /// Makes the calling thread a daemon thread of the JVM's for the time of `work`, if the JVM can.
    pub fn while_attached(name: &CStr, work: impl FnOnce(&Env)) {
        let (vm, mut raw) = (tool::vm(), null_mut());
        let mut arguments =
            JavaVMAttachArgs { version: JNI_VERSION_1_8, name: name.as_ptr().cast_mut(), group: null_mut() };
        // SAFETY: `vm` is the running JVM, which only reads the arguments. `work` cannot keep the interface.
        unsafe {
            if ((**vm).AttachCurrentThreadAsDaemon)(vm, &mut raw, (&raw mut arguments).cast()) == JNI_OK {
                guarded(|| work(&Env { raw: raw.cast() }));
                ((**vm).DetachCurrentThread)(vm);
            }
        }
    }

    /// Starts a daemon thread that the program cannot see in its lists of threads.
    pub fn spawn(&self, name: &str, work: Work) -> Result<()> {
        unsafe extern "system" fn run(_: *mut jvmtiEnv, jni: *mut JNIEnv, work: *mut c_void) {
            // SAFETY: `spawn` gave up a box of this type, and the JVM calls this once.
            let work = unsafe { Box::from_raw(work.cast::<Work>()) };
            guarded(|| work(&Env { raw: jni }));
        }
        let (mut count, mut start) = (0, null_mut());
        // SAFETY: on success JVMTI has allocated `count` local references.
        let groups = unsafe {
            jvmti!(GetTopThreadGroups, &mut count, &mut start).map(|()| self.own_all(start, count))
        }?;
        let group = groups.first().ok_or(Error::Missing("thread group"))?;
        let (class, name) = (self.find_class(c"java/lang/Thread")?, self.string(name)?);
        use Argument::{Boolean, Long, Null, Object};
        let thread = if tool::facts().java_version >= 9 {
            // To inherit the caller's thread-local values would run the program's code, and keep them for ever.
            let descriptor = c"(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;Ljava/lang/String;JZ)V";
            self.construct(&class, descriptor, &[Object(group), Null, Object(&name), Long(0), Boolean(false)])
        } else {
            self.construct(
                &class,
                c"(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                &[Object(group), Object(&name)],
            )
        }?;
        // SAFETY: the thread is new, and `run` knows its argument's type.
        unsafe {
            jvmti!(
                RunAgentThread,
                thread.0,
                Some(run),
                Box::into_raw(Box::new(work)).cast_const().cast(),
                sys::JVMTI_THREAD_NORM_PRIORITY
            )
        }
    }
}
