//! Objects on the Java heap. The collector may move one while it is read, so callers check what they get.

use crate::memory::{Memory, Values, address, c_string};
use crate::tables::Tables;
use crate::{Cpu, Unsupported};

/// How an address is packed into fewer bits.
#[derive(Clone, Copy, Debug)]
struct Packing {
    base: u64,
    shift: u32,
}

impl Packing {
    fn new(tables: &Tables, memory: &dyn Memory, owner: &str, field: &str) -> Option<Self> {
        let part = |part| {
            let names = [("Universe", field, "."), (owner, field, "."), (owner, "", "")];
            names.iter().find_map(|(owner, field, dot)| tables.find(&format!("{owner}::{field}{dot}{part}")))
        };
        let shift = memory.u32(part("_shift")?).filter(|&shift| shift < 16)?;
        Some(Self { base: address(memory.u64(part("_base")?)?), shift })
    }

    fn unpack(self, packed: u32) -> Option<u64> {
        (packed != 0).then(|| self.base + (u64::from(packed) << self.shift))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Objects {
    references: Option<Packing>,
    classes: Option<Packing>,
    /// The class is in the upper bits of the mark word.
    compact_headers: bool,
    /// A header only says that its object has a monitor, and not which.
    monitor_table: bool,
    /// Generational ZGC keeps its colours below the address, in a way that depends on the CPU.
    colours: Option<Cpu>,
}

impl Objects {
    pub fn new(tables: &Tables, memory: &dyn Memory, cpu: Cpu, version: u32) -> Result<Self, Unsupported> {
        let wanted = [
            "UseCompressedOops",
            "UseCompressedClassPointers",
            "UseCompactObjectHeaders",
            "UseObjectMonitorTable",
            "UseZGC",
            "ZGenerational",
        ];
        let [references, classes, compact_headers, monitor_table, z, generational] =
            flags(tables, memory, wanted)?;
        let packing = |owner, field| Packing::new(tables, memory, owner, field);
        Ok(Self {
            references: packing("CompressedOops", "_narrow_oop").filter(|_| references),
            // Java 27 has no flag for it.
            classes: packing("CompressedKlassPointers", "_narrow_klass").filter(|_| classes || version >= 27),
            compact_headers,
            monitor_table,
            colours: (z && (generational || version >= 24)).then_some(cpu),
        })
    }

    /// The object that a handle outside the heap refers to.
    pub fn handle(&self, memory: &dyn Memory, handle: u64) -> Option<u64> {
        let word = memory.u64(handle)?;
        let shift = match self.colours {
            // Exactly one of four colour bits is set, and the address begins above it.
            Some(Cpu::X86_64) => 13 + (word >> 12).trailing_zeros().min(3),
            Some(Cpu::AArch64) => 16,
            None => 0,
        };
        Some(address(word >> shift)).filter(|&object| object != 0)
    }

    /// The object that the field at this address refers to.
    pub fn field(&self, memory: &dyn Memory, field: u64) -> Option<u64> {
        match self.references {
            Some(packing) => packing.unpack(memory.u32(field)?),
            None => self.handle(memory, field),
        }
    }

    pub fn class_of(&self, memory: &dyn Memory, object: u64) -> Option<u64> {
        let object = address(object);
        match self.classes {
            Some(packing) if self.compact_headers => packing.unpack((memory.u64(object)? >> 42) as u32),
            Some(packing) => packing.unpack(memory.u32(object + 8)?),
            None => memory.pointer(object + 8),
        }
    }

    /// Whether the object's header says that it has this monitor. A copy left behind by the collector does not.
    pub fn has_monitor(&self, memory: &dyn Memory, object: u64, monitor: u64) -> bool {
        const INFLATED: u64 = 0b10;
        memory.u64(object).is_some_and(|mark| match self.monitor_table {
            true => mark & 0b11 == INFLATED,
            false => mark == monitor | INFLATED,
        })
    }
}

/// Which of these boolean flags the JVM has and has set.
fn flags<const N: usize>(
    tables: &Tables,
    memory: &dyn Memory,
    names: [&str; N],
) -> Result<[bool; N], Unsupported> {
    let owner = if tables.find("JVMFlag").is_some() { "JVMFlag" } else { "Flag" };
    let field = |name| tables.get(&format!("{owner}::{name}"));
    let (start, stride) = (tables.pointer(memory, &format!("{owner}::flags"))?, tables.get(owner)?);
    let count = memory.size(field("numFlags")?).unwrap_or(0).min(crate::limits::TABLE_ENTRIES);
    let (name, value) = (field("_name")?, field("_addr")?);
    let mut set = [false; N];
    for flag in (0..count).map(|index| start + index * stride) {
        let name = memory.pointer(flag + name).and_then(|name| c_string(memory, name));
        if let Some(index) = names.iter().position(|&wanted| name.as_deref() == Some(wanted)) {
            set[index] = memory.pointer(flag + value).and_then(|value| memory.u8(value)) == Some(1);
        }
    }
    Ok(set)
}
