//! A finding, and what it takes to be one.

use serde::Serialize;

/// Less time than this is not worth anyone's attention, whatever its share.
pub(super) const LEAST_NS: u64 = 100_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    /// With its place and its figures. It is not escaped for any medium.
    pub sentence: String,
    pub method: Option<u32>,
    pub line: Option<u32>,
    /// The lines that its figures are the sum of, with `line` first.
    #[serde(skip)]
    pub lines: Vec<u32>,
    /// The other methods that the sentence names, each with its line or 0.
    #[serde(skip)]
    pub related: Vec<(u32, u32)>,
    pub scope: Option<u32>,
    /// The running or waiting time at stake.
    pub cost_ns: u64,
    /// The arguments of `pprof-jvm report FILE` that show more, quoted for a shell.
    pub more: Option<String>,
    /// What another run would prove: `--mode lines counts the exceptions`.
    pub to_prove: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    HotSpot,
    Quadratic,
    Copying,
    BuiltAnew,
    Lock,
    RepeatedIo,
    Exceptions,
    Leak,
    OutOfMemory,
    Gc,
    StartUp,
    Jit,
}

impl FindingKind {
    /// The others rest on a share of time alone, which every program has.
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::HotSpot | Self::StartUp | Self::Gc | Self::Jit)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::HotSpot | Self::Gc | Self::Jit => "Where the time goes",
            Self::Quadratic => "Quadratic",
            Self::Copying => "Copying",
            Self::BuiltAnew => "Built anew",
            Self::Lock => "Lock",
            Self::RepeatedIo => "Repeated I/O",
            Self::Exceptions => "Exceptions",
            Self::Leak => "Leak",
            Self::OutOfMemory => "Out of memory",
            Self::StartUp => "Where the start's time goes",
        }
    }
}

impl Finding {
    pub(super) fn new(kind: FindingKind, cost_ns: u64, sentence: String) -> Self {
        Self {
            kind,
            sentence,
            method: None,
            line: None,
            lines: Vec::new(),
            related: Vec::new(),
            scope: None,
            cost_ns,
            more: None,
            to_prove: None,
        }
    }
}

pub(super) fn is_at_least(part: u64, percent: u64, whole: u64) -> bool {
    u128::from(part) * 100 >= u128::from(whole) * u128::from(percent)
}
