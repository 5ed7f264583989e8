//! The table of samples.

use super::compact::{is_default, stored_as_array};
use super::{Measure, SiteKind};
use serde::{Deserialize, Serialize};

/// A method at one line, under callers that are each at one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub parent: Option<u32>,
    pub method: u32,
    /// 0 if it is not known. For code inlined from another file, the line that it was inlined into.
    pub line: u32,
}

/// A frame of the call tree, which has no lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "StoredNode", into = "StoredNode")]
pub struct Node {
    pub parent: Option<u32>,
    pub method: u32,
}

stored_as_array!(Node as StoredNode { parent: Option<u32>, method: u32 });

/// All the samples of one measure that have one stack and the same labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    pub thread: u32,
    /// The top of the stack.
    pub frame: u32,
    pub state: u32,
    pub scope: Option<u32>,
    pub measure: Measure,
    pub value: u64,
    /// How many there were. 0 for a value that was read from a clock, as the JIT's time is.
    pub samples: u64,
}

impl Sample {
    /// Its value, if it is of this measure.
    pub fn of(&self, measure: Measure) -> u64 {
        if self.measure == measure { self.value } else { 0 }
    }
}

/// What a thread was doing above its last frame that is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// `None` while running.
    #[serde(skip_serializing_if = "is_default")]
    pub waiting: Option<Wait>,
    /// For [`Wait::Lock`], the class of the monitor or the synchroniser, if it is known.
    #[serde(skip_serializing_if = "is_default")]
    pub lock: Option<String>,
    /// The thread waited for work, as a pool's does. Such time is in no other figure.
    #[serde(skip_serializing_if = "is_default")]
    pub idle: bool,
    /// The method without a row that the last frame had called: `java.util.ArrayList.contains`.
    #[serde(skip_serializing_if = "is_default")]
    pub inside: Option<String>,
    /// It was constructing an exception.
    #[serde(skip_serializing_if = "is_default")]
    pub throwing: bool,
    /// In a sample of memory, the class of the objects, as Java spells it: `byte[]`.
    #[serde(skip_serializing_if = "is_default")]
    pub allocated: Option<String>,
    /// And for objects of 512 bytes or more, the power of two that their size rounds down to.
    #[serde(skip_serializing_if = "is_default")]
    pub size_class: Option<u8>,
    /// In a sample of live bytes, by how many they keep growing in a minute.
    #[serde(skip_serializing_if = "is_default")]
    pub leaks: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wait {
    /// For a monitor, or a lock of `java.util.concurrent`.
    Lock,
    Park,
    Sleep,
    ObjectWait,
    /// In I/O or other native code.
    Native,
    GcPause,
    /// For a concurrent collector to free memory.
    GcStall,
    /// Ready to run, without a CPU.
    Cpu,
    /// In the JVM for another reason, such as a class that another thread is initialising.
    Jvm,
    /// The file that it was read from does not say why.
    Unknown,
}

impl State {
    /// What a sample in this state counts as. One of bytes may have others beside it.
    pub fn measure(&self) -> Measure {
        match self.waiting {
            _ if self.allocated.is_some() => Measure::Bytes,
            _ if self.idle => Measure::Idle,
            Some(_) => Measure::Waiting,
            None => Measure::Running,
        }
    }

    /// As Java spells it: `int[]` for `[I`.
    pub fn lock_class(&self) -> Option<String> {
        self.lock.as_deref().map(|class| SiteKind::New.readable_target(class))
    }

    /// Whether it is a wait that any code meets, wherever it happens to be.
    pub fn is_chance(&self) -> bool {
        matches!(self.waiting, Some(Wait::Cpu | Wait::GcPause | Wait::GcStall | Wait::Jvm))
    }
}

impl Wait {
    pub(crate) fn labelled(label: &str) -> Option<Self> {
        use Wait::*;
        let all = [Lock, Park, Sleep, ObjectWait, Native, GcPause, GcStall, Cpu, Jvm];
        all.into_iter().find(|it| it.label() == label)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Lock => "lock",
            Self::Park => "park",
            Self::Sleep => "sleep",
            Self::ObjectWait => "Object.wait",
            Self::Native => "I/O or native",
            Self::GcPause => "GC pause",
            Self::GcStall => "allocation stall",
            Self::Cpu => "queue for a CPU",
            Self::Jvm => "JVM",
            Self::Unknown => "wait of unknown kind",
        }
    }
}
