//! The agent's libraries that the command carries: its own platform's, and in a release those of the others.

pub(crate) static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/agent.bin"));
pub(crate) const FILE_NAME: &str = env!("AGENT_FILE_NAME");
/// Differs between builds of the agent, so that a library in use is never replaced.
pub(crate) const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("AGENT_HASH"));
/// Such as `linux-aarch64` or `linux-x86_64-musl`.
pub(crate) const OWN_PLATFORM: &str = env!("AGENT_PLATFORM");
static OTHERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/other_agents.rs"));

/// In alphabetical order.
pub(crate) fn platforms() -> impl Iterator<Item = &'static str> {
    let mut all: Vec<_> = OTHERS.iter().map(|(platform, _)| *platform).chain([OWN_PLATFORM]).collect();
    all.sort_unstable();
    all.into_iter()
}

pub(crate) fn for_platform(platform: &str) -> Option<&'static [u8]> {
    let other = || OTHERS.iter().find(|(name, _)| *name == platform).map(|(_, library)| *library);
    (platform == OWN_PLATFORM).then_some(LIBRARY).or_else(other)
}
