//! The option text given to a JVM that is already running.

use super::request::Request;
use crate::error::{Error, nearest, printable};
use crate::model::Options;
use crate::{parse, syntax, values};
use std::path::PathBuf;

const VERBS: [&str; 6] = ["detach", "dump", "start", "stop", "reset", "status"];

#[derive(Clone, Debug, PartialEq)]
pub enum Invocation {
    /// `control=DIRECTORY`: the request is in a file there. The path is taken as it stands, commas and all.
    Control(PathBuf),
    /// A verb, as typed to `jcmd PID JVMTI.agent_load`; any other text is the options of an attach.
    Request(Request),
}

impl Invocation {
    pub fn parse(text: &str) -> Result<Invocation, Error> {
        match text.strip_prefix("control=") {
            Some("") => Err(Error::new("control needs a directory, as in control=/tmp/private")),
            Some(directory) => Ok(Invocation::Control(directory.into())),
            None => request(text).map(Invocation::Request),
        }
    }
}

fn request(text: &str) -> Result<Request, Error> {
    let items: Vec<_> = syntax::items(text).collect();
    match items[..] {
        [.., (last, None)] if !text.contains('=') && text.trim() != "start" && parse::needs_value(last) => {
            Err(Error::new(format!(
                "{last} needs a value. jcmd cuts its argument at the first '=', so quote it twice: '\"{}=VALUE\"'",
                printable(text)
            )))
        }
        [(verb, None), ref arguments @ ..] if VERBS.contains(&verb) => with_arguments(verb, arguments),
        [(word, None), ..] if Options::parse(word).is_err() && nearest(word, VERBS).is_some() => {
            Err(Error::unknown("verb", word, &VERBS))
        }
        _ => Ok(Request::Attach { options: text.to_string() }),
    }
}

fn with_arguments(verb: &str, arguments: &[(&str, Option<&str>)]) -> Result<Request, Error> {
    let (mut request, usage) = match verb {
        "dump" => (Request::Dump { files: Vec::new(), reset: false }, "dump[,reset][,file=FILE]"),
        "start" => (Request::Start { interval_ns: None }, "start[,interval=TIME]"),
        "detach" => (Request::Detach, verb),
        "stop" => (Request::Stop, verb),
        "reset" => (Request::Reset, verb),
        _ => (Request::Status, verb),
    };
    for &argument in arguments {
        match (&mut request, argument) {
            (Request::Dump { reset, .. }, ("reset", None)) => *reset = true,
            (Request::Dump { files, .. }, ("file", Some(file))) if !file.is_empty() => {
                files.push(syntax::unescape(file));
            }
            (Request::Start { interval_ns }, ("interval", Some(value))) => {
                *interval_ns = Some(values::interval(value).map_err(|e| e.at("interval"))?.as_nanos() as u64);
            }
            (_, (word, _)) => {
                return Err(Error::new(format!(
                    "{verb} cannot take '{}' here; write {usage}",
                    printable(word)
                )));
            }
        }
    }
    Ok(request)
}
