//! The only code that the JVM calls. Each function converts its arguments and passes them on.
#![allow(unsafe_code)]

mod context;
mod copies;
mod events;
mod natives;
mod premain;
mod scope_natives;
mod seam_natives;
mod thread_names;
