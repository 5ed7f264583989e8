//! What a Java thread is in the middle of. A virtual thread takes it along when it moves.

use super::api_counts::ApiCounts;
use super::names::{NONE, ONE_TIME, Role, ScopeId};
use std::sync::Arc;

#[derive(Default)]
pub struct Context {
    open: Vec<Open>,
    pub in_statement: bool,
    pub api_counts: ApiCounts,
}

struct Open {
    scope: ScopeId,
    role: Role,
    token: u64,
    _name: Option<Arc<str>>,
}

impl Context {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && !self.in_statement && self.api_counts.is_empty()
    }

    /// The innermost scope.
    pub fn scope(&self) -> ScopeId {
        self.open.last().map_or(NONE, |it| it.scope)
    }

    pub fn is_in(&self, scope: ScopeId) -> bool {
        self.open.iter().any(|it| it.scope == scope)
    }

    /// Whether entering changes where the work goes. A test that another calls is part of that one, and so is a
    /// handler. One-time work is set apart only from a scope.
    pub fn would_enter(&self, scope: ScopeId, role: Role) -> bool {
        match role {
            _ if scope == self.scope() => false,
            Role::Test | Role::Endpoint => self.open.iter().all(|it| it.role != role),
            Role::Named => scope != ONE_TIME || !self.open.is_empty(),
        }
    }

    /// Returns what `close` takes: the token that comes with a name of the Java API, or else the depth.
    pub fn push(&mut self, scope: ScopeId, role: Role, api: Option<(u64, Arc<str>)>) -> u64 {
        let (token, _name) = api.unzip();
        let token = token.unwrap_or(self.open.len() as u64 + 1);
        self.open.push(Open { scope, role, token, _name });
        token
    }

    /// Closes the scopes inside it too, so that a missed exit heals.
    pub fn close(&mut self, token: u64) {
        if let Some(depth) = self.open.iter().rposition(|it| it.token == token) {
            self.open.truncate(depth);
        }
        self.in_statement &= !self.open.is_empty();
    }
}
