//! The counters that a JVM publishes in `/tmp/hsperfdata_USER/PID`, which `jps` and `jstat` read too.

use std::collections::HashMap;

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
const FIRST_ENTRY_AT: usize = 24;
const ENTRY_COUNT_AT: usize = 28;
const NAME_AT: usize = 4;
const TYPE_AT: usize = 12;
const DATA_AT: usize = 16;

/// Each counter's value as text, by its name.
#[derive(Debug, Default)]
pub(super) struct PerfData(HashMap<String, String>);

impl PerfData {
    /// Reads up to the first entry that makes no sense: the JVM may be writing it.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if !bytes.starts_with(&MAGIC) {
            return None;
        }
        let mut counters = HashMap::new();
        let mut rest = bytes.get(offset(bytes, FIRST_ENTRY_AT)?..)?;
        for _ in 0..offset(bytes, ENTRY_COUNT_AT)? {
            let Some((entry, after)) = offset(rest, 0).and_then(|size| rest.split_at_checked(size)) else {
                break;
            };
            let Some((name, value)) = counter(entry) else { break };
            counters.insert(name, value);
            rest = after;
        }
        Some(Self(counters))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}

fn counter(entry: &[u8]) -> Option<(String, String)> {
    let data = entry.get(offset(entry, DATA_AT)?..)?;
    let value = match entry.get(TYPE_AT)? {
        b'J' => i64::from_ne_bytes(*data.first_chunk()?).to_string(),
        _ => c_string(data),
    };
    Some((c_string(entry.get(offset(entry, NAME_AT)?..)?), value))
}

fn offset(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn c_string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file() -> Vec<u8> {
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>();
        let header = words(&[0, 0, 0, 0, 0, 32, u32::MAX]);
        let entry = words(&[32, 20, 0, u32::from_ne_bytes([b'J', 0, 0, 0]), 24]);
        [&MAGIC[..], &header, &entry, b"a.b\0", &7i64.to_ne_bytes(), &[0; 8]].concat()
    }

    #[test]
    fn stops_at_the_first_unwritten_entry() {
        assert_eq!(PerfData::parse(&file()).unwrap().get("a.b"), Some("7"));
    }

    #[test]
    fn a_cut_file_has_no_counters() {
        for length in 0..64 {
            assert!(PerfData::parse(&file()[..length]).is_none_or(|data| data.0.is_empty()));
        }
    }
}
