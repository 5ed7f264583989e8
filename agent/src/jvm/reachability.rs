//! Finds out which objects the program can still reach, without collecting any. It stops all threads meanwhile.

use super::{Env, Object, Result, Tracked};
use jvmti_bindings::sys::jvmti::{
    self as sys, jvmtiCapabilities, jvmtiHeapCallbacks, jvmtiHeapReferenceInfo,
};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::time::Instant;

/// The tag of a class whose objects are not followed. An object's is its index plus one.
const WEAK: i64 = -1;

struct Walk {
    reached: Vec<bool>,
    steps: u32,
    even_weakly: bool,
    /// `None` once it has passed.
    deadline: Option<Instant>,
}

impl Env {
    /// `None` if the heap is too large to be walked by the deadline.
    pub fn reachable(
        &self,
        objects: &[&Tracked],
        even_weakly: bool,
        deadline: Instant,
    ) -> Result<Option<Vec<bool>>> {
        // SAFETY: the object is a live reference.
        let tag = |object: &Object, tag| unsafe { jvmti!(SetTag, object.0, tag) };
        let mut wanted = jvmtiCapabilities::default();
        wanted.set_can_tag_objects(true);
        // SAFETY: only reads `wanted`.
        unsafe { jvmti!(AddCapabilities, &wanted) }?;
        for (object, index) in objects.iter().zip(1..) {
            object.0.as_ref().and_then(|it| it.get(self)).map_or(Ok(()), |object| tag(&object, index))?;
        }
        // A `WeakHashMap` would drop its values after a collection, but a `ThreadLocal` keeps them.
        let reference = self.find_class(c"java/lang/ref/Reference")?;
        let thread_local = self.find_class(c"java/lang/ThreadLocal$ThreadLocalMap$Entry")?;
        for class in self.loaded_classes()? {
            // SAFETY: both are classes.
            if unsafe { jni!(self, IsAssignableFrom, class.0, reference.0) } != 0
                && !self.is_same(&class, &thread_local)
            {
                tag(&class, WEAK)?;
            }
        }
        let mut walk =
            Walk { reached: vec![false; objects.len()], steps: 0, even_weakly, deadline: Some(deadline) };
        let callbacks = jvmtiHeapCallbacks { heap_reference_callback: Some(visit), ..Default::default() };
        // SAFETY: `visit` knows the type of the data, which outlives the call.
        unsafe { jvmti!(FollowReferences, 0, null_mut(), null_mut(), &callbacks, (&raw mut walk).cast()) }?;
        Ok(walk.deadline.map(|_| walk.reached))
    }
}

unsafe extern "system" fn visit(
    _: sys::jvmtiHeapReferenceKind,
    _: *const jvmtiHeapReferenceInfo,
    _: i64,
    referrers_class: i64,
    _: i64,
    tag: *mut i64,
    _: *mut i64,
    _: i32,
    walk: *mut c_void,
) -> i32 {
    // SAFETY: the JVM passes the object's tag and our data, on one thread.
    let (tag, walk) = unsafe { (*tag, &mut *walk.cast::<Walk>()) };
    walk.steps = walk.steps.wrapping_add(1);
    if walk.steps % 4096 == 0 && walk.deadline.take_if(|it| *it < Instant::now()).is_some() {
        return sys::JVMTI_VISIT_ABORT;
    }
    if referrers_class == WEAK && !walk.even_weakly {
        return 0;
    }
    if let Some(reached) = walk.reached.get_mut(tag.wrapping_sub(1) as usize) {
        *reached = true;
    }
    sys::JVMTI_VISIT_OBJECTS
}
