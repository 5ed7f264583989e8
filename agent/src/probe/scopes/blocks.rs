//! The blocks that one thread keeps for its scopes, and which scope each belongs to at present.

use super::bytes::Reading;
use super::context::Context;
use super::entry::Entry;
use super::entry_log::EntryLog;
use super::names::{NONE, ScopeId, UNNAMED};
use super::statements::Statements;
use crate::probe::block::Block;
use crate::probe::ledger::Ledger;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// The index of the thread's own block.
pub const OWN: usize = 0;
const MAX_EXTRA_BLOCKS: usize = 24;

#[derive(Default)]
pub struct ScopeBlocks {
    /// The block at each index after `OWN`.
    extra: [OnceLock<(Block, Mutex<Ledger>)>; MAX_EXTRA_BLOCKS],
    /// The index of the block that the thread counts in.
    current: AtomicUsize,
    /// Its context is not empty.
    pub is_in_scope: AtomicBool,
    /// What the agent has allocated on the thread.
    pub agents_bytes: AtomicU64,
    pub(super) state: Mutex<State>,
}

pub struct State {
    pub context: Context,
    /// What the context's scope was when the thread last switched.
    pub scope: ScopeId,
    /// Likewise its entry's id.
    pub entry: u32,
    /// Up to here its bytes are charged. `None` while its context is empty.
    pub bytes: Option<Reading>,
    pub assignments: Vec<Assignment>,
    /// Counts that were read when a block changed hands, and that the recorder has yet to see.
    pub counters: FxHashMap<u32, u64>,
    pub switches: u64,
}

#[derive(Default)]
pub struct Assignment {
    pub owner: ScopeId,
    /// The owner, if that is an entry that had no name yet.
    pub unnamed: Option<Arc<Entry>>,
    /// Whose calls the block's news are, if they are one entry's.
    pub entry: Weak<EntryLog>,
    /// It has just changed hands, so it has no news.
    pub is_fresh: bool,
    pub entries: u64,
    pub statements: Statements,
    pub bytes: u64,
    pub last_switch: u64,
    /// The owner has been entered just once in the recording, as most tests ever are.
    pub is_trial: bool,
    pub owners: u64,
    /// Which period has given the owner a row.
    pub period: u64,
}

impl Default for State {
    fn default() -> Self {
        let (context, counters) = Default::default();
        Self {
            context,
            scope: NONE,
            entry: 0,
            bytes: None,
            assignments: vec![Assignment::default()],
            counters,
            switches: 0,
        }
    }
}

impl ScopeBlocks {
    #[inline]
    pub fn current(&self) -> usize {
        self.current.load(Acquire)
    }

    pub(super) fn set_current(&self, index: usize) {
        self.current.store(index, Release);
    }

    /// `None` for `OWN`.
    #[inline]
    pub fn at(&self, index: usize) -> Option<(Block, &Mutex<Ledger>)> {
        self.extra[index.checked_sub(1)?].get().map(|(block, ledger)| (*block, ledger))
    }

    /// Where `scope` is to count: in the block that it has, or else in one that another scope can best spare. With
    /// no block to be had, it shares the thread's own, which is slower and as exact.
    pub(super) fn choose(
        &self,
        state: &mut State,
        scope: ScopeId,
        new_block: impl FnOnce() -> Option<Block>,
    ) -> usize {
        if scope == NONE {
            return OWN;
        }
        let others = || state.assignments.iter().enumerate().skip(1);
        // One block serves all unnamed entries. It is read after each, so it should have few pages in use.
        let is_spare =
            |it: &Assignment| if scope & UNNAMED != 0 { it.unnamed.is_some() } else { it.is_trial };
        let spare = || others().find(|(_, it)| is_spare(it) && !state.context.will_return_to(it.owner));
        if let Some((index, _)) = others().find(|(_, it)| it.owner == scope).or_else(spare) {
            return index;
        }
        let oldest = others().min_by_key(|(_, it)| it.last_switch).map_or(OWN, |it| it.0);
        let vacancy = self.extra.get(state.assignments.len() - 1);
        let Some((vacancy, block)) = vacancy.and_then(|it| Some((it, new_block()?))) else { return oldest };
        vacancy.get_or_init(|| (block, Mutex::default()));
        state.assignments.push(Assignment::default());
        state.assignments.len() - 1
    }
}
