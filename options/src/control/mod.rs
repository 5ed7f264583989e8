//! Requests to a running agent, and its replies.
//!
//! The command writes a request as JSON to [`REQUEST_FILE`] in a private directory, and loads the agent with
//! `control=DIRECTORY`. The agent serves it on its own thread and renames [`REPLY_FILE`] into place.
//! Where the JVM forbids loading, the request lies in [`WAITING_FILE`] instead, and `JVMTI.data_dump` makes the agent
//! look for it.
//! The Java API passes the same JSON to `java.lang.PprofProbe.control(String)`.

mod invocation;
mod request;

pub use invocation::Invocation;
pub use request::Request;
use serde::{Deserialize, Serialize};

pub const REQUEST_FILE: &str = "request.json";
pub const REPLY_FILE: &str = "reply.json";
/// The agent renames it to [`REQUEST_FILE`] when it takes the request.
pub const WAITING_FILE: &str = "waiting.json";
/// The private directories lie in one of these, or in the JVM's `-XX:AltTempDir`.
pub const SHARED_DIRECTORIES: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// How the names of the private directories begin. `pid` is what the JVM calls itself.
pub fn directory_prefix(pid: u32) -> String {
    format!(".pprof-jvm-for-{pid}-")
}

/// The reply to every request: a value that depends on the request, or a message for the user.
pub type Reply = Result<serde_json::Value, String>;

/// The value of the reply to the requests that steer a recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Whether probes are in place.
    pub attached: bool,
    pub recording: bool,
    pub probed_methods: u64,
    pub recorded_ns: u64,
    /// The time between samples that was last asked for.
    pub interval_ns: u64,
    /// The time between the timeline's samples that was achieved.
    pub timeline_interval_ns: u64,
    pub timeline_slots: u64,
    pub timeline_slots_used: u64,
    pub timeline_thinned: u32,
    /// Tells this attach from earlier and later ones. 0 without one.
    pub session: u64,
    /// The methods that a command has knocked out.
    pub knocked_out: Vec<crate::pattern::MethodName>,
}
