//! Safe bindings to JNI and JVMTI. They know nothing of the agent.
#![allow(unsafe_code)]

/// Calls a JNI function through the table of an [`Env`].
macro_rules! jni {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        ((**$env.raw).$function)($env.raw $(, $argument)*)
    };
}

/// Calls a JVMTI function, and turns its error code into a `Result`.
macro_rules! jvmti {
    ($function:ident $(, $argument:expr)*) => {{
        let jvmti = $crate::jvm::tool::raw();
        match (*(*jvmti).functions).$function {
            Some(function) => $crate::jvm::Error::check(stringify!($function), function(jvmti $(, $argument)*)),
            None => Err($crate::jvm::Error::Missing(stringify!($function))),
        }
    }};
}

mod allocated;
mod classes;
mod code;
mod collections;
mod env;
mod final_field;
pub mod flags;
pub mod heap_sampler;
mod hierarchy;
mod members;
mod object_map;
mod objects;
mod parameters;
mod reachability;
mod reflect;
mod structures;
mod threads;
pub mod tool;
mod tracked;
mod weak;

pub use allocated::{Allocator, count_each_tlab_once, counts_allocated_bytes};
pub use classes::{ClassState, MethodId};
pub use code::Lines;
pub use collections::{CollectionCounters, Counter};
pub use env::{Argument, Env, FieldId, Global, Local, Object};
pub use final_field::FinalLong;
pub use members::{Field, Value};
pub use object_map::ObjectMap;
pub use parameters::ParameterTables;
pub use threads::{Frame, JavaState};
pub use tracked::Tracked;
pub use weak::Weak;

use jvmti_bindings::sys::jvmti::jvmtiError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the JVM refused {function}: {code:?}")]
    Refused { function: &'static str, code: jvmtiError },
    #[error("this JVM has no {0}")]
    Missing(&'static str),
    #[error("the JVM threw {0}")]
    Thrown(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn check(function: &'static str, code: jvmtiError) -> Result<()> {
        if code == jvmtiError::NONE { Ok(()) } else { Err(Self::Refused { function, code }) }
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}
