//! Weak references that any thread may test and drop, even while the JVM stands still.

use super::{Env, Object, Weak};
use crate::support::lock;
use std::sync::Mutex;

/// They wait for a thread that may enter the JVM.
static DROPPED: Mutex<Vec<Weak>> = Mutex::new(Vec::new());

#[derive(Debug, PartialEq, Eq)]
pub struct Tracked(pub(super) Option<Weak>);

impl Tracked {
    pub fn new(env: &Env, object: &Object) -> Self {
        Self::release(env, 8);
        Self(Weak::new(env, object))
    }

    /// Gives up to so many of the dropped ones back to the JVM.
    pub fn release(_: &Env, most: usize) {
        std::iter::from_fn(|| lock(&DROPPED).pop()).take(most).for_each(drop);
    }

    pub fn is_collected(&self) -> bool {
        // SAFETY: a weak reference is the address of a slot that lasts as long, with a tag in its two lowest bits.
        let read = |weak: &Weak| unsafe { ((weak.0 & !3) as *const u64).read_volatile() };
        // Generational ZGC leaves its colours in the lowest 16 bits of a null.
        self.0.as_ref().is_none_or(|weak| read(weak) >> 16 == 0)
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        lock(&DROPPED).extend(self.0.take());
    }
}
