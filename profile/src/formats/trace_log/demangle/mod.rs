//! Turns D's mangled symbols into the names that its runtime prints, less return types and attributes.
//! The grammar is that of "Name Mangling" in the language's ABI specification.

mod cursor;
mod types;
mod values;

use cursor::Parser;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Name {
    /// The module and aggregates, up to the first template or enclosing function.
    pub scope: String,
    pub name: String,
    /// In parentheses, then any qualifiers of `this`.
    pub parameters: String,
}

/// A symbol that is not D's, or not understood, is its own name.
pub(super) fn demangle(symbol: &str) -> Name {
    // Back references can double a name at each level. One that grows too long is spelled without them.
    let parsed = [true, false].into_iter().find_map(|expands_types| {
        let mut parser = Parser::new(symbol, expands_types);
        parser.mangled_name().filter(|_| parser.rest().is_empty())
    });
    let Some((last, outer)) = parsed.as_deref().and_then(<[Part]>::split_last) else {
        return Name { name: symbol.into(), ..Name::default() };
    };
    let is_plain = |part: &&Part| part.signature.is_none() && !part.name.contains('!');
    let (scope, inner) = outer.split_at(outer.iter().take_while(is_plain).count());
    let dot = if inner.is_empty() { "" } else { "." };
    Name {
        scope: join(scope),
        name: format!("{}{dot}{}", join(inner), last.name),
        parameters: last.signature.iter().map(|it| format!("({}){}", it.parameters, it.qualifiers)).collect(),
    }
}

/// One of the parts of a qualified name.
struct Part {
    name: String,
    signature: Option<Signature>,
}

struct Signature {
    parameters: String,
    /// Each after a space.
    qualifiers: String,
}

fn join(parts: &[Part]) -> String {
    let spell = |part: &Part| match &part.signature {
        Some(signature) => format!("{}({})", part.name, signature.parameters),
        None => part.name.clone(),
    };
    parts.iter().map(spell).collect::<Vec<_>>().join(".")
}

impl Parser<'_> {
    fn mangled_name(&mut self) -> Option<Vec<Part>> {
        self.expect("_D")?;
        let mut parts = self.qualified_name(true)?;
        let last = parts.last_mut()?;
        if last.signature.is_none() {
            // The whole type of a function may be a back reference.
            last.signature = self.attempt(|it| {
                let qualifiers = it.this_qualifiers();
                Some(Signature { qualifiers, ..it.follow(Self::signature)? })
            });
            if last.signature.is_some() {
                return Some(parts);
            }
        }
        if !self.eat("Z") {
            self.any_type()?;
        }
        Some(parts)
    }

    /// The name of a type cannot end in a function, so there the same letters start something else.
    fn qualified_name(&mut self, may_be_function: bool) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        while parts.is_empty() || self.at_symbol_name() {
            let name = self.nested(Self::symbol_name)?;
            let signature =
                self.attempt(|it| it.signature().filter(|_| may_be_function || it.at_symbol_name()));
            parts.push(Part { name, signature });
        }
        Some(parts)
    }

    fn signature(&mut self) -> Option<Signature> {
        let qualifiers = self.this_qualifiers();
        Some(Signature { qualifiers, parameters: self.function()?.parameters })
    }

    fn this_qualifiers(&mut self) -> String {
        if self.eat("M") { self.qualifiers() } else { String::new() }
    }

    fn at_symbol_name(&self) -> bool {
        let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        starts_with_digit(self.referent().unwrap_or(self.rest())) || self.at_template()
    }

    fn at_template(&self) -> bool {
        self.rest().starts_with("__T") || self.rest().starts_with("__U")
    }

    fn symbol_name(&mut self) -> Option<String> {
        if self.at_template() {
            return self.template_instance();
        }
        // Before DMD 2.077 a template instance had its length in front.
        let with_length = self.attempt(|it| {
            let len = it.number()?;
            let left_after = it.rest().len().checked_sub(len).filter(|_| it.at_template())?;
            it.template_instance().filter(|_| it.rest().len() == left_after)
        });
        with_length.or_else(|| self.identifier())
    }

    fn identifier(&mut self) -> Option<String> {
        if self.rest().starts_with('Q') {
            return self.follow(Self::identifier);
        }
        if self.eat("0") {
            return Some("__anonymous".into());
        }
        let len = self.number()?;
        self.take(len).map(str::to_owned)
    }

    fn template_instance(&mut self) -> Option<String> {
        self.take(3)?;
        let name = self.identifier()?;
        let mut arguments = Vec::new();
        while !self.eat("Z") {
            arguments.push(self.template_argument()?);
        }
        Some(format!("{name}!({})", arguments.join(", ")))
    }

    fn template_argument(&mut self) -> Option<String> {
        // Marks an argument that matched a specialisation.
        self.eat("H");
        match self.take(1)? {
            "T" => self.any_type(),
            "V" => self.typed_value(),
            "S" => self.symbol_argument(),
            "X" => self.identifier(),
            _ => None,
        }
    }

    fn symbol_argument(&mut self) -> Option<String> {
        let mangled = self.attempt(|it| {
            // The length, before DMD 2.077.
            it.take_while(|c| c.is_ascii_digit());
            it.mangled_name()
        });
        Some(join(&mangled.or_else(|| self.qualified_name(true))?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(symbol: &str) -> String {
        let Name { scope, name, parameters } = demangle(symbol);
        format!("{scope} {name}{parameters}")
    }

    #[test]
    fn names_are_split_at_the_first_template() {
        assert_eq!(spelled("_D4shop3fibFiZi"), "shop fib(int)");
        assert_eq!(spelled("_D4shop__T4CartTiZQi3addMxFiZv"), "shop Cart!(int).Cart.add(int) const");
        assert_eq!(spelled("_D4shop11__T4CartTiZ4Cart3addMFiZv"), "shop Cart!(int).Cart.add(int)");
    }

    #[test]
    fn other_symbols_stay_as_they_are() {
        for symbol in ["_Dmain", "cfun", "_D4shop3fibFi", "_D1aQa", "_D1é", "_D99999999999999999999a"] {
            assert_eq!(spelled(symbol), format!(" {symbol}"));
        }
        let deep = format!("_D1aF{}iZv", "P".repeat(100_000));
        assert_eq!(demangle(&deep).name, deep);
    }

    #[test]
    fn a_type_that_holds_itself_is_not_followed_for_ever() {
        assert_eq!(spelled("_D1aFPQbZv"), " a(…*)");
    }

    #[test]
    fn a_name_that_doubles_at_each_step_is_abridged() {
        let symbol = format!("_D1a1fFHHiii{}Zv", "HQgQi".repeat(60));
        assert!(spelled(&symbol).starts_with("a f(int[int[int]], …[…], "), "{}", spelled(&symbol));
    }
}
