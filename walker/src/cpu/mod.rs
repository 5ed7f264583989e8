//! All that depends on the CPU. Every CPU's part is compiled on every host, so recorded samples test it anywhere.

mod a64;
mod aarch64;
mod frame;
mod x64;
mod x86_64;

pub(crate) use frame::*;

/// The CPU that a JVM runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    #[cfg_attr(not(target_arch = "aarch64"), default)]
    X86_64,
    #[cfg_attr(target_arch = "aarch64", default)]
    AArch64,
}

impl Cpu {
    pub(crate) fn convention(self) -> &'static dyn Convention {
        match self {
            Self::X86_64 => &x86_64::X86_64,
            Self::AArch64 => &aarch64::AArch64,
        }
    }
}
