//! What keeps a stored profile small.

/// The long lists are stored as arrays of arrays, which takes a quarter of the room that objects would.
macro_rules! stored_as_array {
    ($name:ident as $stored:ident { $($field:ident: $type:ty),+ }) => {
        type $stored = ($($type),+);

        impl From<$stored> for $name {
            fn from(($($field),+): $stored) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<$name> for $stored {
            fn from(value: $name) -> Self {
                ($(value.$field),+)
            }
        }
    };
}

pub(crate) use stored_as_array;

/// A key that has nothing to say is left out.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
