//! HotSpot's flags, reached through the tables that it exports for debuggers.

use super::structures::{Structure, read, text};

/// Where HotSpot keeps its flags, and how one is laid out.
pub struct Flags {
    start: usize,
    count: usize,
    stride: usize,
    name: usize,
    value: usize,
    origin: usize,
}

impl Flags {
    /// `None` on a JVM that does not describe its flags.
    pub fn find() -> Option<Self> {
        let flag = Structure::find(&["JVMFlag", "Flag"])?;
        // SAFETY: the two static fields are a pointer and a size.
        let (start, count) = unsafe { (read(flag.address("flags")?), read(flag.address("numFlags")?)) };
        Some(Self {
            start,
            count,
            stride: flag.size,
            name: flag.offset("_name")?,
            value: flag.offset("_addr")?,
            origin: flag.offset("_flags")?,
        })
    }

    fn named(&self, name: &str) -> Option<usize> {
        let mut all = (0..self.count).map(|index| self.start + index * self.stride);
        // SAFETY: the table has `count` flags.
        all.find(|flag| unsafe { text(flag + self.name) } == Some(name.as_bytes()))
    }

    /// The value of a boolean flag, if the JVM has it.
    pub fn is_on(&self, name: &str) -> Option<bool> {
        let flag = self.named(name)?;
        // SAFETY: a flag points to its value, if at all, and every value has at least one byte.
        unsafe { read::<*const u8>(flag + self.value).as_ref() }.map(|&value| value != 0)
    }

    /// The value of a flag that is a word, such as a number of bytes.
    pub fn size(&self, name: &str) -> Option<usize> {
        let flag = self.named(name)?;
        // SAFETY: such a flag points to a word, if at all.
        unsafe { read::<*const usize>(flag + self.value).as_ref() }.copied()
    }

    /// ZGC or Shenandoah.
    pub fn has_concurrent_collector(&self) -> bool {
        ["UseZGC", "UseShenandoahGC"].iter().any(|name| self.is_on(name) == Some(true))
    }

    /// Whether C1 is the only compiler, as Spring Boot's launchers make it. Its code then keeps no profile.
    pub fn has_c1_alone(&self) -> bool {
        self.is_on("TieredCompilation") == Some(true) && self.size("TieredStopAtLevel") == Some(1)
    }

    /// Whether an `OutOfMemoryError` ends the process before any event tells of it.
    pub fn exits_when_out_of_memory(&self) -> bool {
        ["ExitOnOutOfMemoryError", "CrashOnOutOfMemoryError"].iter().any(|it| self.is_on(it) == Some(true))
    }

    /// The value of a text flag that the program cannot change, unless it is empty.
    pub fn text(&self, name: &str) -> Option<String> {
        let flag = self.named(name)?;
        // SAFETY: a text flag points to a pointer to its text, if at all.
        let value = unsafe { text(Some(read::<usize>(flag + self.value)).filter(|&value| value != 0)?) }?;
        (!value.is_empty()).then(|| String::from_utf8_lossy(value).into_owned())
    }

    /// Sets a boolean flag, unless the user has set it. Returns whether it was on already.
    pub fn turn_on(&self, name: &str) -> bool {
        let was_on = self.is_on(name) == Some(true);
        self.set(name, true);
        was_on
    }

    /// The same, to either value.
    pub fn set(&self, name: &str, is_on: bool) {
        // SAFETY: a boolean flag is one byte.
        self.unless_set(name).inspect(|&value| unsafe { value.write(is_on.into()) });
    }

    /// Changes a small non-negative integer flag, unless the user has set it. Call it before the JIT starts.
    pub fn adjust(&self, name: &str, change: impl FnOnce(i32) -> i32) {
        if let Some(value) = self.unless_set(name).filter(|_| cfg!(target_endian = "little")) {
            // SAFETY: an integer flag is 4 or 8 bytes, and on a little-endian CPU a small value lies in the first 4
            // of either.
            unsafe { *value.cast() = change(*value.cast()) };
        }
    }

    /// Where the flag's value is, if the user has left it to the JVM.
    fn unless_set(&self, name: &str) -> Option<*mut u8> {
        const ORIGIN_MASK: u32 = 0xF;
        const DEFAULT: u32 = 0;
        const ERGONOMIC: u32 = 5;
        let flag = self.named(name)?;
        // SAFETY: both are fields of a flag.
        let (origin, value) =
            unsafe { (read::<u32>(flag + self.origin), read::<*mut u8>(flag + self.value)) };
        (matches!(origin & ORIGIN_MASK, DEFAULT | ERGONOMIC) && !value.is_null()).then_some(value)
    }
}
