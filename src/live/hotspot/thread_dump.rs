//! The JVM's own list of its threads. Unlike JVMTI's, it has their native ids and the GC's and JIT's threads.

use super::Jvm;
use anyhow::{Result, anyhow};
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// With its `Thread.getId()`.
    Java(u64),
    Collector,
    Compiler,
    /// Another of the JVM's own, or a thread of native code.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JvmThread {
    pub name: String,
    pub role: Role,
    /// Its native id in the JVM's pid namespace.
    pub inner_tid: u32,
}

impl Jvm {
    /// Every thread, by its native id in our pid namespace. The dump comes to us, not to the program's output.
    pub fn threads(&self) -> Result<HashMap<u32, JvmThread>> {
        let dump = self.execute("threaddump", [""; 3])?;
        let dump = dump.map_err(|why| anyhow!("JVM {} did not list its threads: {why}", self.pid()))?;
        let mut listed: HashMap<_, _> =
            parse(&dump).into_iter().map(|thread| (thread.inner_tid, thread)).collect();
        let identify = |tid| {
            let inner_tid = self.process.inner_thread_id(tid)?;
            let thread = listed.remove(&inner_tid).unwrap_or_else(|| {
                let name = self.process.thread_name(tid);
                JvmThread { role: role(&name, None), name, inner_tid }
            });
            Some((tid, thread))
        };
        Ok(self.process.threads().into_iter().filter_map(identify).collect())
    }
}

/// A thread's entry starts `"NAME" #ID ... nid=TID`. The name may hold quotes and line breaks.
fn parse(dump: &str) -> Vec<JvmThread> {
    dump.split("\n\n\"").skip(1).filter_map(entry).collect()
}

fn entry(text: &str) -> Option<JvmThread> {
    let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |length| at + length);
    let (name, details) = text[..line_end(text.find(" tid=0x")?)].rsplit_once("\" ")?;
    let field = |prefix| details.split(' ').find_map(|word| word.strip_prefix(prefix));
    let native = field("nid=").or_else(|| field("[")?.strip_suffix(']'))?;
    let inner_tid =
        native.strip_prefix("0x").map_or(native.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?;
    let java_id = field("#").and_then(|id| id.parse().ok());
    Some(JvmThread { name: name.to_owned(), role: role(name, java_id), inner_tid })
}

fn role(name: &str, java_id: Option<u64>) -> Role {
    const COMPILERS: [&str; 4] = ["C1 CompilerThre", "C2 CompilerThre", "JVMCI", "Sweeper thread"];
    // The serial collector works on the VM thread.
    const COLLECTORS: [&str; 9] =
        ["GC", "G1 ", "Gang worker", "Concurrent Mark", "Shenandoah", "VM Thread", "ZW", "ZD", "XWorker"];
    match java_id {
        _ if COMPILERS.iter().any(|prefix| name.starts_with(prefix)) => Role::Compiler,
        Some(id) => Role::Java(id),
        None if COLLECTORS.iter().any(|part| name.contains(part)) => Role::Collector,
        None => Role::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_forms_of_jdk_8_and_25() {
        let dump = "Full thread dump:\n\n\
            \"a \"b\" #9\nc\" #12 daemon prio=5 os_prio=0 tid=0x00007f nid=0x1f runnable [0x00007e]\n\tat A.b(A.java:1)\n\n\
            \"GC lover\" #3 [975] prio=5 os_prio=0 cpu=4.10ms elapsed=1.47s tid=0x00007f nid=975 runnable  [0x0]\n\n\
            \"carrier\" #30 [976] daemon prio=5 os_prio=0 cpu=4.10ms elapsed=1.47s tid=0x00007f  [0x0]\n\n\
            \"C2 CompilerThread0\" #5 daemon prio=9 os_prio=0 tid=0x00007f nid=0x20 runnable\n\n\
            \"GC task thread#0 (ParallelGC)\" os_prio=0 tid=0x00007f nid=0x21 runnable \n";
        let found: Vec<_> = parse(dump).into_iter().map(|t| (t.name, t.role, t.inner_tid)).collect();
        let expected = [
            ("a \"b\" #9\nc", Role::Java(12), 31),
            ("GC lover", Role::Java(3), 975),
            ("carrier", Role::Java(30), 976),
            ("C2 CompilerThread0", Role::Compiler, 32),
            ("GC task thread#0 (ParallelGC)", Role::Collector, 33),
        ];
        assert_eq!(found, expected.map(|(name, role, tid)| (name.to_owned(), role, tid)));
    }
}
