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

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

pub(super) enum Text {
    Null,
    Pooled(u64),
    Here(String),
}

impl<'a> Bytes<'a> {
    #[inline]
    pub fn byte(&mut self) -> Result<u8, Fault> {
        let (&byte, rest) = self.0.split_first().ok_or(CUT)?;
        self.0 = rest;
        Ok(byte)
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u8], Fault> {
        self.0.split_off(..count.try_into().or(Err(CUT))?).ok_or(CUT)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64, Fault> {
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

    /// An event's type and its content. Its size includes both, and itself.
    #[inline]
    pub fn event(&mut self) -> Result<(u64, Self), Fault> {
        let size = { *self }.number()?;
        let mut event = Self(self.take(size).or(Err("an event runs past its end"))?);
        event.number().and_then(|_| Ok((event.number()?, event))).or(Err("an event is too short"))
    }

    pub fn skip_text(&mut self) -> Result<(), Fault> {
        match self.byte()? {
            NULL | EMPTY => Ok(()),
            POOLED => self.number().map(drop),
            UTF_8 | LATIN_1 => self.counted().map(drop),
            UTF_16 => (0..self.number()?).try_for_each(|_| self.number().map(drop)),
            _ => Err("a string has an unknown encoding"),
        }
    }

    pub fn text(&mut self) -> Result<Text, Fault> {
        let mut text = *self;
        self.skip_text()?;
        Ok(Text::Here(match text.byte()? {
            NULL => return Ok(Text::Null),
            POOLED => return Ok(Text::Pooled(text.number()?)),
            // The JVM writes its own kind, with a pair of surrogates as six bytes.
            UTF_8 => simd_cesu8::mutf8::decode_lossy(text.counted()?).into(),
            LATIN_1 => text.counted()?.iter().copied().map(char::from).collect(),
            UTF_16 => {
                let units: Result<Vec<_>, _> =
                    (0..text.number()?).map(|_| text.number().map(|it| it as u16)).collect();
                String::from_utf16_lossy(&units?)
            }
            _ => String::new(),
        }))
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
            assert!(matches!(Bytes(bytes).text(), Ok(Text::Here(text)) if text == expected), "{expected}");
        }
        assert!(Bytes(b"\x04\xff\xff\xff\xff\x7fa").text().is_err());
        assert_eq!(Bytes(&[0xff; 9]).number(), Ok(u64::MAX));
    }
}
