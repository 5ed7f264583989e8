//! Snapshots with the memory that walking them takes, so that tests and fuzzers need no JVM.

use crate::memory::Values;
use crate::{Anchor, Cpu, Failure, Memory, Registers, Snapshot, ThreadState, Unsupported, Walker};
use std::collections::BTreeMap;

/// Memory is kept in blocks of this size.
pub const BLOCK: usize = 64;
const STATES: [ThreadState; 4] =
    [ThreadState::Java, ThreadState::Vm, ThreadState::Native, ThreadState::Blocked];

#[derive(Clone, Default)]
pub struct Recording {
    pub cpu: Cpu,
    pub exports: BTreeMap<String, u64>,
    /// By address.
    pub blocks: BTreeMap<u64, [u8; BLOCK]>,
    pub samples: Vec<Sample>,
}

#[derive(Clone)]
pub struct Sample {
    /// The state, the anchor, whether there are registers, the registers, and the stack's start and base.
    pub words: [u64; 13],
    /// The link register.
    pub link: u64,
    pub stack: Vec<u8>,
    pub chunks: Vec<u8>,
}

impl Sample {
    pub fn of(snapshot: &Snapshot) -> Self {
        let (Anchor { sp, fp, pc }, top) = (snapshot.anchor, snapshot.registers.unwrap_or_default());
        let ([a, b, c], interrupted) = (top.interpreter, snapshot.registers.is_some().into());
        let (state, start, base) = (snapshot.state as u64, snapshot.start, snapshot.base);
        let words = [state, sp, fp, pc, interrupted, top.pc, top.sp, top.fp, a, b, c, start, base];
        Self { words, link: top.link, stack: snapshot.stack.into(), chunks: snapshot.chunks.into() }
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        let [state, sp, fp, pc, interrupted, top_pc, top_sp, top_fp, a, b, c, start, base] = self.words;
        let registers =
            Registers { pc: top_pc, sp: top_sp, fp: top_fp, interpreter: [a, b, c], link: self.link };
        Snapshot {
            state: STATES[state as usize % STATES.len()],
            anchor: Anchor { sp, fp, pc },
            registers: (interrupted != 0).then_some(registers),
            stack: &self.stack,
            start,
            base,
            chunks: &self.chunks,
            epoch: crate::Epoch::default(),
        }
    }
}

impl Memory for Recording {
    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        let mut done = 0;
        while done < into.len() {
            let at = address.wrapping_add(done as u64);
            let within = at as usize % BLOCK;
            let Some(block) = self.blocks.get(&(at - within as u64)) else { return false };
            let length = (BLOCK - within).min(into.len() - done);
            into[done..][..length].copy_from_slice(&block[within..][..length]);
            done += length;
        }
        true
    }
}

impl Recording {
    pub fn walker(&self) -> Result<Walker, Unsupported> {
        Walker::on(self.cpu, self, &|name| self.exports.get(name).copied())
    }

    /// The frames as `class.method:line`, outermost first.
    pub fn replay(&self, walker: &mut Walker, snapshot: &Snapshot) -> Result<Vec<String>, Failure> {
        let mut frames = Vec::new();
        walker.walk(self, snapshot, &mut frames)?;
        let text = |frame: &crate::Frame| {
            let method = walker.method(frame.method);
            format!("{}.{}:{}", method.class, method.name, frame.line)
        };
        Ok(frames.iter().rev().map(text).collect())
    }

    /// Overwrites some bytes of the samples and of the memory. Every 8 bytes of `edits` say where, and with what.
    pub fn damage(&mut self, edits: &[u8]) {
        for &[target, a, b, c, d, e, f, value] in edits.as_chunks().0 {
            let [which, at] = [[a, b, c, 0], [d, e, f, 0]].map(|bytes| u32::from_le_bytes(bytes) as usize);
            let (samples, blocks) = (self.samples.len().max(1), self.blocks.len().max(1));
            let Some(sample) = self.samples.get_mut(which % samples) else { return };
            let bytes = match target % 4 {
                0 => {
                    *sample.words.get_mut(at % 14).unwrap_or(&mut sample.link) ^=
                        u64::from(value) << (at / 14 % 64);
                    continue;
                }
                1 => &mut sample.stack[..],
                2 => &mut sample.chunks[..],
                _ => self.blocks.values_mut().nth(which % blocks).map_or(&mut [][..], |block| block),
            };
            if let Some(at) = at.checked_rem(bytes.len()) {
                bytes[at] = value;
            }
        }
    }

    /// A list of records: a letter, a number, and the length of the bytes that follow. On AArch64, each
    /// sample is followed by its link register.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let mut record = |letter: u8, number: u64, bytes: &[u8]| {
            out.extend(
                [&[letter], &number.to_le_bytes()[..], &(bytes.len() as u32).to_le_bytes(), bytes].concat(),
            );
        };
        self.exports.iter().for_each(|(name, &address)| record(b'E', address, name.as_bytes()));
        self.blocks.iter().for_each(|(&address, block)| record(b'M', address, block));
        for sample in &self.samples {
            let words = sample.words.map(u64::to_le_bytes);
            record(
                b'S',
                sample.stack.len() as u64,
                &[words.as_flattened(), &sample.stack, &sample.chunks].concat(),
            );
            if self.cpu == Cpu::AArch64 {
                record(b'L', sample.link, &[]);
            }
        }
        out
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let mut recording = Self { cpu: Cpu::X86_64, ..Self::default() };
        while let Some(&letter) = bytes.first() {
            let (number, length) = (bytes.u64(1)?, bytes.u32(9)?);
            let (body, rest) = bytes.get(13..)?.split_at_checked(length as usize)?;
            match letter {
                b'E' => drop(recording.exports.insert(String::from_utf8(body.into()).ok()?, number)),
                b'M' => drop(recording.blocks.insert(number, body.try_into().ok()?)),
                b'L' => (recording.cpu, recording.samples.last_mut()?.link) = (Cpu::AArch64, number),
                _ => {
                    let (stack, chunks) = body.get(13 * 8..)?.split_at_checked(number as usize)?;
                    let words = std::array::from_fn(|index| body.u64(8 * index as u64).unwrap_or(0));
                    recording.samples.push(Sample {
                        words,
                        link: 0,
                        stack: stack.into(),
                        chunks: chunks.into(),
                    });
                }
            }
            bytes = rest;
        }
        Some(recording)
    }
}
