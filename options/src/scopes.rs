//! `scope=`: what splits the profile.

use crate::pattern::Pattern;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scopes {
    pub tests: bool,
    pub endpoints: bool,
    /// The program opens its scopes itself.
    pub api: bool,
    pub patterns: Vec<Pattern>,
}

impl Scopes {
    /// Takes the words out of the list. A package that has such a name is written `tests.*`.
    pub(crate) fn new(mut patterns: Vec<Pattern>) -> Self {
        let [tests, endpoints, api] = ["tests", "endpoints", "api"].map(|word| {
            let length = patterns.len();
            patterns.retain(|it| it.to_string() != word);
            patterns.len() < length
        });
        Self { tests, endpoints, api, patterns }
    }

    pub fn any(&self) -> bool {
        *self != Self::default()
    }

    /// Each item, as it is typed.
    pub fn texts(&self) -> Vec<String> {
        let words = [("tests", self.tests), ("endpoints", self.endpoints), ("api", self.api)];
        let words = words.into_iter().filter(|it| it.1).map(|it| it.0.to_string());
        words.chain(self.patterns.iter().map(ToString::to_string)).collect()
    }
}
