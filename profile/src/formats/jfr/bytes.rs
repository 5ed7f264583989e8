//! JFR's numbers and strings. A number has seven bits in each byte, lowest first, and all eight in a ninth.

/// What is wrong with a chunk.
pub(super) type Fault = &'static str;

const CUT: Fault = "a value runs past its end";
const NULL: u8 = 0;
const EMPTY: u8 = 1;
const POOLED: u8 = 2;
const UTF_8: u8 = 3;
const UTF_16: u8 = 4;
const LATIN_1: u8 = 5;
/// In eight bytes, the bits that say that a number goes on.
const GOES_ON: u64 = 0x8080_8080_8080_8080;

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

pub(super) const NULL_TEXT: Bytes = Bytes(&[NULL]);

impl<'a> Bytes<'a> {
    #[inline]
    pub fn byte(&mut self) -> Result<u8, Fault> {
        let (&byte, rest) = self.0.split_first().ok_or(CUT)?;
        self.0 = rest;
        Ok(byte)
    }

    #[inline]
    pub fn take(&mut self, count: u64) -> Result<&'a [u8], Fault> {
        self.0.split_off(..count.try_into().or(Err(CUT))?).ok_or(CUT)
    }

    #[inline(always)]
    pub fn number(&mut self) -> Result<u64, Fault> {
        let Some((word, ends @ 1..)) = self.word() else { return self.number_by_bytes() };
        self.0 = &self.0[ends.trailing_zeros() as usize / 8 + 1..];
        // Closes the gaps between the groups of seven bits, in pairs of bytes, then in fours, then in all eight.
        let bits = word & (ends ^ (ends - 1)) & !GOES_ON;
        let bits = bits & 0x007f_007f_007f_007f | (bits & 0x7f00_7f00_7f00_7f00) >> 1;
        let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x3fff_0000_3fff_0000) >> 2;
        Ok(bits & 0x0fff_ffff | bits >> 32 << 28)
    }

    /// The next eight bytes, and the high bit of each that ends a number.
    #[inline(always)]
    fn word(&self) -> Option<(u64, u64)> {
        self.0.first_chunk().map(|&it| u64::from_le_bytes(it)).map(|word| (word, !word & GOES_ON))
    }

    fn number_by_bytes(&mut self) -> Result<u64, Fault> {
        let mut number = 0;
        for index in 0..8 {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Ok(number | u64::from(self.byte()?) << 56)
    }

    pub fn skip_numbers(&mut self, mut count: u64) -> Result<(), Fault> {
        while count > 0 {
            if let (8.., Some((_, ends @ 1..))) = (count, self.word()) {
                self.0 = &self.0[8 - ends.leading_zeros() as usize / 8..];
                count -= u64::from(ends.count_ones());
            } else {
                count -= self.number().map(|_| 1)?;
            }
        }
        Ok(())
    }

    /// An event's type and its content. Its size includes both, and itself.
    #[inline(always)]
    pub fn event(&mut self) -> Result<(u64, Self), Fault> {
        let (start, mut head) = (self.0, *self);
        let (size, kind) = (head.number()?, head.number()?);
        self.take(size).or(Err("an event runs past its end"))?;
        let content = start.get(start.len() - head.0.len()..size as usize).ok_or("an event is too short")?;
        Ok((kind, Self(content)))
    }

    pub fn skip_text(&mut self) -> Result<(), Fault> {
        match self.byte()? {
            NULL | EMPTY => Ok(()),
            POOLED => self.number().map(drop),
            UTF_8 | LATIN_1 => self.counted().map(drop),
            UTF_16 => self.number().and_then(|count| self.skip_numbers(count)),
            _ => Err("a string has an unknown encoding"),
        }
    }

    /// The key of the string, if it is one of the constants.
    pub fn pooled_text(mut self) -> Result<Option<u64>, Fault> {
        (self.byte()? == POOLED).then(|| self.number()).transpose()
    }

    /// A null one is empty.
    pub fn text(&mut self) -> Result<String, Fault> {
        let mut text = *self;
        self.skip_text()?;
        Ok(match text.byte()? {
            // The JVM writes its own kind, with a pair of surrogates as six bytes.
            UTF_8 => simd_cesu8::mutf8::decode_lossy(text.counted()?).into(),
            LATIN_1 => text.counted()?.iter().copied().map(char::from).collect(),
            UTF_16 => {
                let units: Result<Vec<_>, _> =
                    (0..text.number()?).map(|_| text.number().map(|it| it as u16)).collect();
                String::from_utf16_lossy(&units?)
            }
            _ => String::new(),
        })
    }

    fn counted(&mut self) -> Result<&'a [u8], Fault> {
        self.number().and_then(|count| self.take(count))
    }
}

#[derive(Default)]
pub(super) struct Out(pub Vec<u8>);

impl Out {
    /// Each is below 2^63.
    pub fn numbers(&mut self, numbers: &[u64]) -> &mut Self {
        numbers.iter().for_each(|&it| prost::encoding::encode_varint(it.min(i64::MAX as u64), &mut self.0));
        self
    }

    /// The least long, which readers show as N/A.
    pub fn unknown(&mut self) -> &mut Self {
        self.0.extend([0x80; 9]);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.numbers(&[UTF_8.into(), text.len() as u64]).0.extend(text.as_bytes());
        self
    }

    pub fn event(&mut self, kind: u64, content: impl FnOnce(&mut Self) -> &mut Self) {
        let start = self.0.len();
        content(self.numbers(&[0, kind]));
        let size = self.0.len() - start;
        if size < 0x80 {
            return self.0[start] = size as u8;
        }
        let padded = (0..5).map(|index| ((size + 4) >> (7 * index)) as u8 & 0x7f | u8::from(index < 4) << 7);
        self.0.splice(start..=start, padded);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_is_read() {
        for (bytes, expected) in [
            (&b"\x01"[..], ""),
            (b"\x03\x05a\xf0\x9f\x98\x80", "a😀"),
            (b"\x03\x08\xed\xa0\xbd\xed\xb8\x80\xc0\x80", "😀\0"),
            (b"\x04\x03\xbd\xb0\x03\x80\xbc\x03\xbd\xb0\x03", "😀\u{fffd}"),
            (b"\x05\x02\xe9t", "ét"),
        ] {
            assert_eq!(Bytes(bytes).text().as_deref(), Ok(expected));
        }
        assert!(Bytes(b"\x04\xff\xff\xff\xff\x7fa").text().is_err());
    }

    #[test]
    fn numbers_of_every_length_are_read_and_skipped() {
        let numbers: Vec<u64> =
            (1..64).flat_map(|bits| [u64::MAX >> bits, 0x5a3c_96e1_0f78_b4d2 >> bits, 1]).collect();
        let mut out = Out::default();
        out.numbers(&numbers).0.extend([0xff; 9]);
        let mut bytes = Bytes(&out.0);
        for (count, &number) in (0..).zip(numbers.iter().chain(&[u64::MAX])) {
            let mut skipped = Bytes(&out.0);
            skipped.skip_numbers(count).unwrap();
            assert_eq!(bytes.number(), Ok(number));
            assert_eq!(skipped.number(), Ok(number));
        }
    }
}
