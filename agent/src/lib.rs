//! The JVMTI agent. Each module imports only those that are declared after it; `tests/layers.rs` holds that.

/// JVMTI events and natives: the only code that the JVM calls.
mod entry;

/// Requests, the lifecycle and timers.
mod control;

/// Builds the profile and its notes.
mod report;

/// The one sink for samples, and the counts that were collected.
mod record;

/// The sources of samples.
mod sample;

/// Decides which classes change, and rewrites them.
mod instrument;

/// The options in force, and what was found under them.
mod seams;
mod session;

/// The patterns that the Java API counts.
mod api_patterns;

/// The probe class, and the memory that it writes.
mod probe;

/// The live threads.
mod threads;

/// The methods' ids.
mod methods;

/// Bindings to JNI and JVMTI.
mod jvm;

/// Locking and stderr.
mod support;
