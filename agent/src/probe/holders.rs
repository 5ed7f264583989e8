//! Lends each virtual thread the `Thread.holder` of the carrier that it gets on, so that probes find their block in the
//! same way on every thread. The JDK leaves that field null in a virtual thread, and never reads it.
//!
//! A holder stays lent until the next mount. So lending must go on for as long as probes believe what they find there.

use crate::jvm::{Env, FieldId};
use crate::threads::LiveThread;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Default)]
pub struct Holders {
    field: OnceLock<FieldId>,
    has_lent: AtomicBool,
}

impl Holders {
    pub(super) fn start_lending(&self, field: FieldId) {
        let _ = self.field.set(field);
    }

    pub(super) fn is_lending(&self) -> bool {
        self.field.get().is_some()
    }

    pub fn has_lent(&self) -> bool {
        self.has_lent.load(Relaxed)
    }

    /// To the virtual thread that has just got on the calling carrier.
    pub(super) fn lend(&self, env: &Env, carrier: &LiveThread) -> Option<()> {
        let field = *self.field.get()?;
        let holder = env.object_field(&*carrier.java()?, field)?;
        env.set_object_field(&*env.current_thread()?, field, &holder);
        // Carriers would contend for a store.
        (!self.has_lent()).then(|| self.has_lent.store(true, Relaxed))
    }
}
