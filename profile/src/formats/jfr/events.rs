//! The events that we read, each as the same few values.

use super::bytes::{Bytes, Fault};
use super::chunk::{Chunk, Value};
use super::metadata::Type;
use super::stream::Header;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Execution,
    Native,
    CpuTime,
    LostCpuTime,
    Wall,
    Monitor,
    Park,
    ObjectWait,
    Sleep,
    Io,
    Stall,
    /// With the bytes of the buffer that it began, or its own.
    Allocation,
    /// With the bytes of its thread since the last one.
    AllocationSample,
    /// A thread's bytes since its start.
    Allocated,
    Pause,
    Setting,
    Jvm,
}

/// The kind, and the fields that are its `subject`, `amount` and `extra`.
fn describe(name: &str) -> Option<(Kind, [&'static str; 3])> {
    Some(match name {
        "jdk.ExecutionSample" => (Kind::Execution, ["state", "", ""]),
        "jdk.NativeMethodSample" => (Kind::Native, [""; 3]),
        "jdk.CPUTimeSample" => (Kind::CpuTime, ["", "samplingPeriod", ""]),
        "jdk.CPUTimeSamplesLost" => (Kind::LostCpuTime, ["", "lostSamples", ""]),
        "profiler.WallClockSample" => (Kind::Wall, ["state", "samples", "timeSpan"]),
        "jdk.JavaMonitorEnter" => (Kind::Monitor, ["monitorClass", "", ""]),
        "jdk.ThreadPark" => (Kind::Park, [""; 3]),
        "jdk.JavaMonitorWait" => (Kind::ObjectWait, [""; 3]),
        "jdk.ThreadSleep" => (Kind::Sleep, [""; 3]),
        "jdk.SocketRead" | "jdk.SocketWrite" | "jdk.FileRead" | "jdk.FileWrite" | "jdk.FileForce" => {
            (Kind::Io, [""; 3])
        }
        "jdk.ZAllocationStall" => (Kind::Stall, [""; 3]),
        "jdk.ObjectAllocationInNewTLAB" => (Kind::Allocation, ["objectClass", "tlabSize", "allocationSize"]),
        "jdk.ObjectAllocationOutsideTLAB" => (Kind::Allocation, ["objectClass", "", "allocationSize"]),
        "jdk.ObjectAllocationSample" => (Kind::AllocationSample, ["objectClass", "weight", ""]),
        "jdk.ThreadAllocationStatistics" => (Kind::Allocated, ["", "allocated", ""]),
        "jdk.GCPhasePause" => (Kind::Pause, [""; 3]),
        "jdk.ActiveSetting" => (Kind::Setting, ["name", "id", "value"]),
        // Its flags, like the environment and the system properties, are full of secrets, and are not read.
        "jdk.JVMInformation" => (Kind::Jvm, ["javaArguments", "pid", "jvmVersion"]),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub kind: Kind,
    pub start_unix_ns: u64,
    pub duration_ns: u64,
    pub thread: Value<'a>,
    pub stack: Value<'a>,
    pub subject: Value<'a>,
    pub amount: u64,
    pub extra: Value<'a>,
}

pub(super) struct Events<'a> {
    pub chunk: &'a Chunk<'a>,
    pub header: Header,
    pub bytes: &'a [u8],
    pub runs: Vec<Run>,
}

/// Events of one type, up to the start of the next run.
pub(super) struct Run {
    pub id: u32,
    pub start: u32,
}

impl<'a> Events<'a> {
    /// Visits the events of the kinds that are wanted. Others are not looked at.
    pub fn each(
        &self,
        is_wanted: impl Fn(Kind) -> bool,
        mut visit: impl FnMut(&Event<'a>) -> Result<(), String>,
    ) -> Result<(), String> {
        let layout = |(index, of): (usize, &Type)| {
            let (kind, [subject, amount, extra]) = describe(of.name).filter(|it| is_wanted(it.0))?;
            let thread = if kind == Kind::Allocated { "thread" } else { "eventThread sampledThread" };
            let names = ["startTime", "duration", thread, "stackTrace", subject, amount, extra];
            Some((of.id as u32, (kind, self.chunk.wanted(index, names))))
        };
        let layouts: FxHashMap<_, _> = self.chunk.types.iter().enumerate().filter_map(layout).collect();
        let ends = self.runs.iter().skip(1).map(|it| it.start as usize).chain([self.bytes.len()]);
        for (run, end) in self.runs.iter().zip(ends) {
            let Some(&(kind, ref wanted)) = layouts.get(&run.id) else { continue };
            let mut rest = Bytes(&self.bytes[run.start as usize..]);
            while rest.0.len() > self.bytes.len() - end {
                // With the bytes after the event in sight, its last numbers can be read a word at a time too.
                let mut bytes = rest;
                let (_, content) = rest.event().map_err(damaged)?;
                bytes.0 = &bytes.0[bytes.0.len() - rest.0.len() - content.0.len()..];
                let [start, duration, thread, stack, subject, amount, extra] =
                    self.chunk.read(wanted, &mut bytes).map_err(damaged)?;
                if bytes.0.len() < rest.0.len() {
                    return Err(damaged("an event is too short for its fields"));
                }
                let (start_unix_ns, duration_ns) =
                    (self.header.unix_ns(start.number()), self.header.ns(duration.number()));
                visit(&Event {
                    kind,
                    start_unix_ns,
                    duration_ns,
                    thread,
                    stack,
                    subject,
                    amount: amount.number(),
                    extra,
                })?;
            }
        }
        Ok(())
    }

    /// Those that happened.
    pub fn kinds(&self) -> Vec<Kind> {
        let ids: FxHashSet<u32> = self.runs.iter().map(|it| it.id).collect();
        ids.into_iter().filter_map(|id| self.kind(id.into())).collect()
    }

    pub fn kind(&self, id: u64) -> Option<Kind> {
        Some(describe(self.chunk.types[*self.chunk.by_id.get(&id)?].name)?.0)
    }
}

pub(super) fn damaged(fault: Fault) -> String {
    format!("the recording is damaged: in one of its chunks, {fault}")
}
