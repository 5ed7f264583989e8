//! Records the fixtures of the walker's tests. walker/tests/fixtures/record runs it as a JNI library.
#![allow(unsafe_code)]

use pprof_native::sampling::{OwnMemory, Signal};
use pprof_native::symbols;
use pprof_native::thread::OsThread;
use pprof_walker::recording::{BLOCK, Recording, Sample};
use pprof_walker::{Memory, Walker};
use std::cell::RefCell;
use std::time::Duration;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Keeps each block as it was when it was first read.
struct Recorder(&'static OwnMemory, RefCell<Recording>);

impl Memory for Recorder {
    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        let mut recording = self.1.borrow_mut();
        for start in (address - address % BLOCK as u64..address + into.len() as u64).step_by(BLOCK) {
            let mut block = [0; BLOCK];
            if self.0.read(start, &mut block) {
                recording.blocks.entry(start).or_insert(block);
            }
        }
        recording.read(address, into)
    }
}

/// Samples the thread with this record in the JVM, writes the file that `RECORDING` names, and ends the process.
#[unsafe(no_mangle)]
extern "system" fn Java_Subject_record(jni: &&u8, _class: usize, java_thread: u64) {
    let (jvm, thread) = (std::ptr::from_ref(*jni) as usize, OsThread::current());
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(setting("WARM_UP_SECONDS", 3)));
        let memory = OwnMemory::get().unwrap();
        let recorder = Recorder(memory, RefCell::default());
        let export = |name: &str| {
            let address = symbols::beside(jvm, &std::ffi::CString::new(name).ok()?)? as u64;
            recorder.1.borrow_mut().exports.insert(name.into(), address);
            Some(address)
        };
        let mut walker = Walker::new(&recorder, &export).unwrap();
        let signal = Signal::claim(memory, walker.thread_layout()).unwrap();
        let reader = (0..1000).find_map(|_| walker.chunk_reader(memory, java_thread));
        reader.inspect(|&reader| _ = signal.chunk_reader().set(reader));
        let armed = signal.arm(thread, 0, java_thread, Duration::from_millis(5)).unwrap();
        armed.make_room_for_chunks(1 << 14);
        while recorder.1.borrow().samples.len() < setting("SAMPLES", 60) as usize {
            std::thread::sleep(Duration::from_millis(2));
            for capture in signal.captures() {
                let _ = walker.walk(&recorder, &capture.snapshot(Default::default()), &mut Vec::new());
                recorder.1.borrow_mut().samples.push(Sample::of(&capture.snapshot(Default::default())));
            }
        }
        std::fs::write(std::env::var_os("RECORDING").unwrap(), recorder.1.borrow().to_bytes()).unwrap();
        // SAFETY: ends the process, without the handlers that would race with the JVM's threads.
        unsafe { libc::_exit(0) }
    });
}
