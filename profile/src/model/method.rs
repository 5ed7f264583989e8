//! Methods, and the lines, loops and sites in them. Their figures are in the tables.

use super::Histogram;
use pprof_options::Pattern;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Method {
    /// A binary name with dots, as in `app.Main$Inner`; for [`Kind::Package`], the package. An imported
    /// function may have none.
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub kind: Kind,
    /// The class's `SourceFile`, as in `Cart.java`.
    pub source_file: Option<String>,
    /// The supertypes whose method this is, as `java.sql.Statement` is for a driver's `executeQuery`.
    pub implements: Vec<String>,
    /// The compiler made it, to pass calls on to a method of the same name with narrower types.
    pub is_bridge: bool,
    /// Those of its lines in its own file that are of an inline function, so that other methods have copies too.
    pub inlined_lines: BTreeSet<u32>,
    /// Some calls ran without a probe or on a thread without counters, so their count is a lower bound.
    pub calls_at_least: bool,
    /// Its bytecodes and the counts of its code could not be proved, and are lower bounds.
    pub counts_at_least: bool,
    /// Wall time of each finished call, in `exact` mode.
    pub durations: Option<Histogram>,
}

impl Method {
    /// An imported profile has no descriptors.
    pub fn is_main(&self) -> bool {
        let has_parameters = matches!(&*self.descriptor, "([Ljava/lang/String;)V" | "()V" | "");
        self.name == "main" && has_parameters && !self.class.is_empty()
    }

    /// Whether the pattern names this method, or one that it implements. A call through a wrapper then matches in
    /// the wrapper and again in what it wraps, so the calls of such methods must not be added up.
    pub fn matches(&self, pattern: &Pattern) -> bool {
        pattern.matches(&self.class, &self.name)
            || self.implements.iter().any(|supertype| pattern.matches_member(supertype, &self.name))
    }

    /// The minimum, median, 99th percentile and maximum of a call's wall time.
    pub(crate) fn spread(&self) -> Option<[u64; 4]> {
        self.durations.as_ref()?.spread()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Probed,
    /// Counted but not timed: its time stays with its caller.
    Counted,
    /// All the excluded code of one package or class, shown as `[org.apache.xerces]`. Sampled, not counted.
    Package,
    /// A method without probes, found in a sample of the real stack. Not counted.
    Unprobed,
    /// Like `Unprobed`, and native.
    Native,
    /// A garbage-collection pause, on top of the stack that it stopped.
    Gc,
    /// Work outside any method that has a row, shown as `[JIT compiler]`. `class` says which.
    Jvm,
}

impl Kind {
    /// Whether the row has a count of calls.
    pub fn has_probes(self) -> bool {
        matches!(self, Self::Probed | Self::Counted)
    }

    /// Whether the row stands for one method.
    pub fn is_method(self) -> bool {
        !matches!(self, Self::Package | Self::Gc | Self::Jvm)
    }
}

/// A counted part of a method.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Code {
    pub method: u32,
    /// Where it was inlined from another file than the method's, as Kotlin's can be: `kotlin/io/Console.kt`.
    pub file: Option<String>,
    /// 0 without a line table. For a loop, the line of its head.
    pub line: u32,
    pub part: Part,
}

impl Code {
    pub(crate) fn place(&self) -> (u32, Option<&str>, u32) {
        (self.method, self.file.as_deref(), self.line)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    Line,
    /// The loops of one line are numbered in order.
    Loop(u32),
    /// The instructions of one line that have this kind and target. The target is a method or a type as the bytecode
    /// names it, with dots: `java.util.List.get(I)Ljava/lang/Object;`.
    Site(SiteKind, String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SiteKind {
    #[default]
    Call,
    New,
    Throw,
    Catch,
}
