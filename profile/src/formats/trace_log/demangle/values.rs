//! The values that a mangled symbol's templates were given.

use super::{Parser, join};

impl Parser<'_> {
    pub(super) fn typed_value(&mut self) -> Option<String> {
        let is_map = self.referent().unwrap_or(self.rest()).starts_with('H');
        let type_name = self.any_type()?;
        if is_map && self.eat("A") {
            return Some(format!(
                "[{}]",
                self.list(|it| Some(format!("{}:{}", it.value("")?, it.value("")?)))?
            ));
        }
        self.value(&type_name)
    }

    fn value(&mut self, type_name: &str) -> Option<String> {
        // Old compilers left out the `i`.
        if self.eat("i") || self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            return self.integer(type_name);
        }
        self.nested(|it| {
            Some(match it.take(1)? {
                "n" => "null".into(),
                "N" => format!("-{}", it.integer(type_name)?),
                "e" => it.real()?,
                "c" => format!("{}+{}i", it.real()?, it.expect("c").and_then(|()| it.real())?),
                "a" => it.string()?,
                width @ ("w" | "d") => it.string()? + width,
                "A" => format!("[{}]", it.list(|it| it.value(""))?),
                "S" => format!("{type_name}({})", it.list(|it| it.value(""))?),
                "f" => join(&it.mangled_name()?),
                _ => return None,
            })
        })
    }

    fn list(&mut self, element: fn(&mut Self) -> Option<String>) -> Option<String> {
        let elements: Option<Vec<String>> = (0..self.number()?).map(|_| element(self)).collect();
        Some(elements?.join(", "))
    }

    fn integer(&mut self, type_name: &str) -> Option<String> {
        let value: u64 = self.take_while(|c| c.is_ascii_digit())?.parse().ok()?;
        let character = u32::try_from(value).ok().and_then(char::from_u32);
        Some(match (type_name, character) {
            ("bool", _) => (value != 0).to_string(),
            ("char" | "wchar" | "dchar", Some(character)) => format!("{character:?}"),
            ("ubyte" | "ushort" | "uint", _) => format!("{value}u"),
            ("long", _) => format!("{value}L"),
            ("ulong", _) => format!("{value}uL"),
            _ => value.to_string(),
        })
    }

    /// As a hexadecimal literal, which is exact.
    fn real(&mut self) -> Option<String> {
        if let Some(special) =
            self.one_of(&[("NAN", "real.nan"), ("INF", "real.infinity"), ("NINF", "-real.infinity")])
        {
            return Some(special.into());
        }
        let sign = self.sign();
        let (whole, fraction) = self.take_while(|c| c.is_ascii_hexdigit())?.split_at_checked(1)?;
        self.expect("P")?;
        let point = if fraction.is_empty() { "" } else { "." };
        Some(format!("{sign}0x{whole}{point}{fraction}p{}{}", self.sign(), self.number()?))
    }

    fn sign(&mut self) -> &'static str {
        if self.eat("N") { "-" } else { "" }
    }

    fn string(&mut self) -> Option<String> {
        let len = self.number()?;
        self.expect("_")?;
        let mut text = String::from('"');
        for _ in 0..len {
            match u8::from_str_radix(self.take(2)?, 16).ok()? {
                printable @ b' '..=b'~' => text.push(printable.into()),
                other => text += &format!("\\x{other:02x}"),
            }
        }
        Some(text + "\"")
    }
}
