//! The long lists are stored as arrays of arrays, which takes a quarter of the room that objects would.

use crate::model;
use serde::Serializer;

macro_rules! stored_as_array {
    ($name:ident { $($field:ident: $type:ty),+ }) => {
        pub(crate) type $name = ($($type),+);

        impl From<$name> for model::$name {
            fn from(($($field),+): $name) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<model::$name> for $name {
            fn from(value: model::$name) -> Self {
                ($(value.$field),+)
            }
        }
    };
}

stored_as_array!(Node { parent: Option<u32>, method: u32 });
stored_as_array!(PathTime { thread: u32, node: u32, running_ns: u64, waiting_ns: u64, samples: u64 });
stored_as_array!(Slice { start_ns: u64, duration_ns: u64, node: u32, waiting: bool });

pub(crate) fn current_version<S: Serializer>(_: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(model::VERSION)
}
