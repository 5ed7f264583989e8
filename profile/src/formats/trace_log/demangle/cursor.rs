//! A place in a mangled symbol, with bounds on the work that a hostile one can cause.

const MAX_DEPTH: usize = 200;
/// How many times over a symbol may be read, through back references and second attempts.
const MAX_REREADING: usize = 64;

/// Its methods return `None` when the text does not fit, or a bound is passed.
pub(super) struct Parser<'a> {
    symbol: &'a str,
    position: usize,
    depth: usize,
    fuel: usize,
    /// Whether back references to types are spelled out.
    pub expands_types: bool,
}

impl<'a> Parser<'a> {
    pub fn new(symbol: &'a str, expands_types: bool) -> Self {
        Self {
            symbol,
            position: 0,
            depth: 0,
            fuel: symbol.len().saturating_mul(MAX_REREADING),
            expands_types,
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.symbol[self.position..]
    }

    pub fn take(&mut self, len: usize) -> Option<&'a str> {
        let taken = self.rest().get(..len)?;
        self.fuel = self.fuel.saturating_sub(len);
        self.position += len;
        (self.fuel > 0).then_some(taken)
    }

    pub fn take_while(&mut self, fits: fn(char) -> bool) -> Option<&'a str> {
        self.take(self.rest().find(|c| !fits(c)).unwrap_or(self.rest().len()))
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest().starts_with(prefix) && self.take(prefix.len()).is_some()
    }

    pub fn expect(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    /// The meaning of whichever code comes next.
    pub fn one_of(&mut self, codes: &[(&str, &'static str)]) -> Option<&'static str> {
        codes.iter().find(|(code, _)| self.eat(code)).map(|&(_, meaning)| meaning)
    }

    pub fn number(&mut self) -> Option<usize> {
        self.take_while(|c| c.is_ascii_digit())?.parse().ok()
    }

    /// Goes back to where it was if `parse` fails.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let parsed = self.nested(parse);
        if parsed.is_none() {
            self.position = start;
        }
        parsed
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_DEPTH || self.fuel == 0 {
            return None;
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// What the back reference here stands for, and all that follows it.
    pub fn referent(&self) -> Option<&'a str> {
        self.back_reference().map(|(target, _)| &self.symbol[target..])
    }

    /// Passes over a back reference, and parses what it stands for.
    pub fn follow<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (target, len) = self.back_reference()?;
        self.take(len)?;
        let after = std::mem::replace(&mut self.position, target);
        let parsed = self.nested(parse);
        self.position = after;
        parsed
    }

    /// The target and length of a `Q` and its distance, in base 26 with the last digit in lower case.
    fn back_reference(&self) -> Option<(usize, usize)> {
        let mut distance = 0usize;
        for (digit, len) in self.rest().strip_prefix('Q')?.bytes().zip(2..16) {
            let value = digit.is_ascii_alphabetic().then(|| digit.to_ascii_lowercase() - b'a')?;
            distance = distance.checked_mul(26)?.checked_add(value.into())?;
            if digit.is_ascii_lowercase() {
                let target = self.position.checked_sub(distance)?;
                return (distance > 0 && self.symbol.is_char_boundary(target)).then_some((target, len));
            }
        }
        None
    }
}
