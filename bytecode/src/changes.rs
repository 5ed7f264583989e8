//! What to insert into a method.

use std::ops::Range;

use crate::code::Code;
use crate::snippet::Snippet;

pub(crate) struct Changes {
    /// Goes before `entry`, and leaves it an int. A branch may lead to its end.
    pub prelude: Vec<u8>,
    pub entry: Snippet,
    /// Goes before each return.
    pub exit: Snippet,
    /// Goes into each of `catch_alls`.
    pub unwind: Snippet,
    /// Those with the same place keep their order.
    pub inserts: Vec<Insert>,
    pub catch_alls: Vec<CatchAll>,
    pub local: Local,
    pub max_stack: u16,
}

/// What probes keep after the method's own locals, whose numbers show in NullPointerException messages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Local {
    None,
    /// A long, which `entry` stores.
    Token,
    /// A long and three references, which `entry` stores.
    TokenAndOperands,
    /// An int, which `entry` stores.
    Mark,
    /// An int that only the catch-alls read, so that no other frame need list it.
    MarkInCatchAll,
}

impl Local {
    pub fn slots(self) -> u16 {
        match self {
            Self::None => 0,
            Self::Mark | Self::MarkInCatchAll => 1,
            Self::Token => 2,
            Self::TokenAndOperands => 5,
        }
    }
}

/// Code that goes before the instruction at `pc`.
#[derive(Clone, Copy)]
pub(crate) struct Insert {
    pub pc: usize,
    pub spot: Spot,
    pub code: Snippet,
    /// Whether the instruction's handlers cover it.
    pub is_protected: bool,
}

impl Insert {
    pub fn new(pc: usize, spot: Spot, code: Snippet) -> Self {
        Self { pc, spot, code, is_protected: true }
    }
}

/// Which ways to an instruction run an insert, in the order in which they are laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spot {
    /// That from the instruction before.
    FallThrough,
    /// Just this one. The instruction before jumps over it, if it would fall into it.
    Stub { via: Via, is_fallen_into: bool },
    /// All.
    Label,
    /// All, after what is at the label.
    Instruction,
}

/// What leads to an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Via {
    /// An exception, or a `jsr`.
    Outside,
    /// The branch or switch at this offset.
    Branch(usize),
}

/// A handler after the method's code, which runs `unwind` and throws the exception on.
pub(crate) struct CatchAll {
    /// Whether `this` is uninitialised in `ranges`.
    pub before_super: bool,
    pub ranges: Vec<Range<usize>>,
}

impl Changes {
    pub fn none(code: &Code<'_>) -> Self {
        Self {
            prelude: Vec::new(),
            entry: Snippet::default(),
            exit: Snippet::default(),
            unwind: Snippet::default(),
            inserts: Vec::new(),
            catch_alls: Vec::new(),
            local: Local::None,
            max_stack: code.max_stack,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entry.is_empty() && self.exit.is_empty() && self.inserts.is_empty()
    }

    pub fn catch_alls_len(&self) -> usize {
        self.catch_alls.len() * (self.unwind.len() + 1)
    }

    /// Each catch-all with its offset, if the first is at `start`.
    pub fn catch_alls_from(&self, start: usize) -> impl Iterator<Item = (usize, &CatchAll)> {
        (start..).step_by(self.unwind.len() + 1).zip(&self.catch_alls)
    }
}
