//! Findings as text.

use crate::analysis::findings::Finding;
use crate::model::names::terminal_safe;
use std::io::{self, Write};

const WIDTH: usize = 110;
const INDENT: &str = "     ";

pub(super) fn wrapped(first: &str, sentence: &str) -> String {
    let layout = textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(INDENT);
    let layout = layout.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&terminal_safe(sentence), layout)
}

/// Writes nothing if there are none.
pub(super) fn write(findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    if !findings.is_empty() {
        writeln!(out, "\nFindings, the dearest first (FILE is this profile, stored with -o FILE.json)\n")?;
    }
    for (number, finding) in (1..).zip(findings) {
        let sentence = format!("{}: {}", finding.kind.title(), finding.sentence);
        writeln!(out, "{}", wrapped(&format!("  {number}. "), &sentence))?;
        let more = finding.more.as_ref().map(|it| format!("pprof-jvm report FILE {}", terminal_safe(it)));
        let next: Vec<&str> = more.as_deref().into_iter().chain(finding.to_prove).collect();
        if !next.is_empty() {
            writeln!(out, "{INDENT}More: {}", next.join("; "))?;
        }
    }
    Ok(())
}
