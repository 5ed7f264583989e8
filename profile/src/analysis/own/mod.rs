//! Which code is the user's own, and the time that it answers for.

mod choice;
mod code;
mod my_code;
mod start_up;

pub(crate) use choice::main_classes;
pub use code::OwnCode;
pub use my_code::{Charged, MyCode};
