//! What a Java thread is in the middle of. A virtual thread takes it along when it moves.

use super::api_counts::{ApiCounts, Share};
use super::entry::Entry;
use super::entry_log::{Attendance, EntryLog};
use super::names::{NONE, ONE_TIME, Role, ScopeId};
use super::statements::InJdbc;
use std::sync::Arc;

#[derive(Default)]
pub struct Context {
    frames: Vec<Frame>,
    last_token: u32,
    /// The entries whose frames have just closed.
    pub(super) ending: Vec<Arc<Entry>>,
    /// That of the innermost task, or of the thread itself.
    pub task: TaskState,
}

/// What a task sets aside when it interrupts another on the same thread.
#[derive(Default)]
pub struct TaskState {
    pub jdbc: InJdbc,
    pub api_counts: ApiCounts,
    /// How many running methods keep the scope from spreading to other threads.
    pub stops: u32,
    /// The next fork-join task to run here is called, not stolen.
    pub is_invoking: bool,
}

/// Whom a thread works for. One-time work and a resumed `suspend` function have no entry.
#[derive(Clone, Default)]
pub struct Owner {
    scope: ScopeId,
    entry: Option<Arc<Entry>>,
}

/// What goes to another thread with a task. The default is nobody's task.
#[derive(Clone, Default)]
pub struct Carried {
    pub(super) owner: Owner,
    pub(super) api_counts: Vec<Share>,
}

/// What ends a task.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// The exit of the method that runs it.
    Exit,
    /// Its worker's return for the next one.
    NextTask,
    ThreadEnds,
}

struct Frame {
    token: u64,
    owner: Owner,
    kind: Kind,
    _attendance: Option<Attendance>,
}

enum Kind {
    /// The entry ends with this frame.
    Whole,
    Part,
    /// It hides the frames before it.
    Task(Until, TaskState),
}

impl Owner {
    pub fn of(entry: Arc<Entry>) -> Self {
        Self { scope: NONE, entry: Some(entry) }
    }

    pub fn without_entry(scope: ScopeId) -> Self {
        Self { scope, entry: None }
    }

    pub fn entry(&self) -> Option<&Arc<Entry>> {
        self.entry.as_ref()
    }

    fn scope(&self) -> ScopeId {
        self.entry.as_ref().map_or(self.scope, |it| it.scope())
    }
}

impl Carried {
    pub fn is_like(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.owner.scope, it.owner.entry().map(Arc::as_ptr), it.api_counts.len());
        key(self) == key(other)
    }

    pub fn has_ended(&self) -> bool {
        self.owner.entry().is_some_and(|it| it.has_ended())
    }
}

impl Context {
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty() && self.task.api_counts.is_empty()
    }

    /// The innermost scope.
    pub fn scope(&self) -> ScopeId {
        self.frames.last().map_or(NONE, |it| it.owner.scope())
    }

    /// The innermost entry.
    pub fn entry(&self) -> Option<&Arc<Entry>> {
        self.frames.last()?.owner.entry()
    }

    /// The entry that samples are labelled with, or 0. One-time work delays the entry that met it.
    pub fn entry_id(&self) -> u32 {
        let owner = self.frames.iter().map(|it| &it.owner).rfind(|it| it.scope != ONE_TIME);
        owner.and_then(Owner::entry).map_or(0, |it| it.log.id)
    }

    /// The entry inside which the running task has opened the innermost one.
    pub(super) fn outer_log(&self) -> Option<Arc<EntryLog>> {
        Some(self.opened().nth(1)?.entry()?.log.clone())
    }

    /// The innermost entry of this role that the running task has opened, joined or been handed over from.
    pub fn entry_as(&self, role: Role) -> Option<&Arc<Entry>> {
        let visible = self.frames.iter().rev().take(self.opened().count() + 1);
        visible.filter_map(|it| it.owner.entry()).find(|it| it.role == role)
    }

    /// What the running task itself has opened or joined, innermost first.
    fn opened(&self) -> impl Iterator<Item = &Owner> {
        self.frames.iter().rev().take_while(|it| !matches!(it.kind, Kind::Task(..))).map(|it| &it.owner)
    }

    pub fn opened_as(&self, scope: ScopeId) -> Option<&Owner> {
        self.opened().find(|it| it.scope() == scope)
    }

    /// Whether the running task has opened or joined a test, or a request. One inside it is a part of that.
    pub fn has_opened(&self, role: Role) -> bool {
        matches!(role, Role::Test | Role::Endpoint)
            && self.opened().filter_map(Owner::entry).any(|it| it.role == role)
    }

    pub(super) fn will_return_to(&self, scope: ScopeId) -> bool {
        self.frames.iter().any(|it| it.owner.scope() == scope)
    }

    /// Whether entering changes anything. One-time work is set apart only from a scope.
    pub fn would_enter(&self, scope: ScopeId, role: Role) -> bool {
        let is_there = self.opened().next().is_some_and(|it| it.scope() == scope);
        scope != NONE && !is_there && !self.has_opened(role) && (scope != ONE_TIME || self.scope() != NONE)
    }

    /// Returns what `close` takes: `token` if the Java API has given one, which is unlike any of these.
    pub(super) fn push(&mut self, owner: Owner, ends_entry: bool, token: Option<u64>) -> u64 {
        self.push_frame(owner, if ends_entry { Kind::Whole } else { Kind::Part }, token)
    }

    pub(super) fn push_task(&mut self, carried: Carried, until: Until) -> u64 {
        let own = TaskState { api_counts: ApiCounts::of(carried.api_counts), ..TaskState::default() };
        let interrupted = std::mem::replace(&mut self.task, own);
        self.push_frame(carried.owner, Kind::Task(until, interrupted), None)
    }

    fn push_frame(&mut self, owner: Owner, kind: Kind, token: Option<u64>) -> u64 {
        self.last_token = self.last_token.checked_add(1).unwrap_or(1);
        let token = token.unwrap_or(self.last_token.into());
        let _attendance = owner.entry().map(|it| it.log.attend());
        self.frames.push(Frame { token, owner, kind, _attendance });
        token
    }

    /// Closes the frames inside it too, so that a missed exit heals.
    pub(super) fn close(&mut self, token: u64) {
        let depth = self.frames.iter().rposition(|it| it.token == token).unwrap_or(self.frames.len());
        for frame in self.frames.drain(depth..).rev() {
            match frame.kind {
                Kind::Whole => {
                    // When one that was left open really ended is not known.
                    frame
                        .owner
                        .entry()
                        .filter(|_| frame.token != token)
                        .inspect(|it| it.log.facts().began = None);
                    self.ending.extend(frame.owner.entry);
                }
                Kind::Part => {}
                Kind::Task(_, interrupted) => self.task = interrupted,
            }
        }
        if self.frames.is_empty() {
            self.task.jdbc = InJdbc::default();
        }
    }

    /// The token of the innermost task, if it is one that ends so.
    pub fn task_until(&self, until: Until) -> Option<u64> {
        let task = self.frames.iter().rfind(|it| matches!(it.kind, Kind::Task(..)))?;
        matches!(task.kind, Kind::Task(it, _) if it == until).then_some(task.token)
    }

    /// The innermost task goes on outside any scope, if `is_meant` says so.
    pub(super) fn disown_task(&mut self, is_meant: impl FnOnce(Option<&Arc<Entry>>) -> bool) {
        let task = self.frames.iter_mut().rfind(|it| matches!(it.kind, Kind::Task(..)));
        if let Some(task) = task.filter(|it| is_meant(it.owner.entry())) {
            task.owner = Owner::default();
        }
    }

    /// What a task that is handed over now takes along. One-time work often starts what lasts, so it passes nothing on.
    pub fn carried(&self) -> Option<Carried> {
        let owner =
            self.frames.last().map(|it| &it.owner).filter(|it| ![NONE, ONE_TIME].contains(&it.scope()));
        let api_counts = self.task.api_counts.shared();
        (self.task.stops == 0 && (owner.is_some() || !api_counts.is_empty()))
            .then(|| Carried { owner: owner.cloned().unwrap_or_default(), api_counts })
    }
}
