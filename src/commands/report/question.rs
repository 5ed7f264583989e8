//! The flags of `report` that ask a question, in place of writing the whole profile.

use crate::terminal::shown;
use anyhow::{Result, anyhow, bail};
use pprof_options::Pattern;
use pprof_profile::{Analysis, Answer, Format, Question, SortKey, save_with};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Questions")]
#[group(conflicts_with = "open")]
pub(crate) struct QuestionFlags {
    /// Show only this many rows
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// self, total, calls, waiting, self/call, total/call, bytecodes, bytes, total-bytes, bytes/call, live, min, p50, p99, max or name [default: self]
    #[arg(long, value_name = "KEY")]
    sort: Option<SortKey>,
    /// Show only these packages, classes or methods; * is a wildcard. May be repeated
    #[arg(long, value_name = "PATTERN", value_delimiter = ',', value_parser = Pattern::parse)]
    filter: Vec<Pattern>,
    /// Show who calls this method. The end of its name is enough, as in Cart.total
    #[arg(long, value_name = "METHOD")]
    callers: Option<String>,
    /// Show what this method calls
    #[arg(long, value_name = "METHOD")]
    callees: Option<String>,
    /// How to print the answer. With -o, the file's extension says: .txt, .csv or .json
    #[arg(long, value_enum, conflicts_with = "outputs")]
    format: Option<AnswerFormat>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum AnswerFormat {
    #[default]
    Text,
    Csv,
    Json,
}

type Content<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

impl QuestionFlags {
    pub(crate) fn is_asked(&self) -> bool {
        self.format.is_some() || !self.question().is_empty()
    }

    /// Writes the answer to the outputs, or else hands it to `print`.
    pub(crate) fn answer(
        &self,
        profile: &Analysis,
        outputs: &[PathBuf],
        print: impl FnOnce(Content) -> Result<()>,
    ) -> Result<()> {
        let formats = outputs.iter().map(|output| AnswerFormat::of(output)).collect::<Result<Vec<_>>>()?;
        let answer = self.question().put_to(profile).map_err(|cause| anyhow!(cause))?;
        for (output, format) in outputs.iter().zip(formats) {
            save_with(output, |out| format.write(&answer, out))?;
            anstream::eprintln!("pprof-jvm: wrote {}", shown(output));
        }
        if outputs.is_empty() {
            print(&|out| self.format.unwrap_or_default().write(&answer, out))
        } else {
            Ok(())
        }
    }

    fn question(&self) -> Question {
        let Self { top, sort, filter, callers, callees, .. } = self;
        Question {
            top: *top,
            sort: *sort,
            filter: filter.clone(),
            callers: callers.clone(),
            callees: callees.clone(),
        }
    }
}

impl AnswerFormat {
    fn of(output: &Path) -> Result<Self> {
        match Format::from_path(output)? {
            Format::Text => Ok(Self::Text),
            Format::Csv => Ok(Self::Csv),
            Format::Json => Ok(Self::Json),
            _ => bail!(
                "cannot write {}: the answer to a question is written as .txt, .csv or .json",
                shown(output)
            ),
        }
    }

    fn write(self, answer: &Answer, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => answer.write_text(out),
            Self::Csv => answer.write_csv(out),
            Self::Json => answer.write_json(out),
        }
    }
}
