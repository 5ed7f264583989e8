//! The agent inside a running JVM, as the command reaches it: through files that only the JVM's user can touch.

use super::hotspot::{Jvm, LoadingForbidden};
use super::install::install;
use super::scratch::Scratch;
use super::terminal::text;
use anyhow::{Context, Result, anyhow};
use pprof_options::control::{REPLY_FILE, REQUEST_FILE, Reply, Request, Status, WAITING_FILE};
use pprof_options::inspect::Inspection;
use pprof_profile::Profile;
use serde::de::DeserializeOwned;
use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// Probing every class of a large server takes a while.
const PATIENCE: Duration = Duration::from_secs(300);
/// For the agent to take a waiting request, which it does before it serves it.
const TAKING_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Agent<'a> {
    pub jvm: &'a Jvm,
    library: PathBuf,
    pub scratch: Scratch<'a>,
    /// The session that this command began.
    session: Cell<u64>,
}

impl<'a> Agent<'a> {
    /// The first request loads the library, and the JVM finds it loaded at each later one.
    pub fn reach(jvm: &'a Jvm) -> Result<Self> {
        jvm.listen()?;
        let library = jvm.loaded_agent().map_or_else(|| install(jvm), Ok)?;
        Ok(Self { jvm, library, scratch: Scratch::new(jvm)?, session: Cell::new(0) })
    }

    pub fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        let jvm = self.jvm;
        // A directory of its own, so that a late reply is never taken for the next one.
        let exchange = Scratch::new(jvm).map_err(|error| jvm.exit_or(error))?;
        let json = serde_json::to_vec(request)?;
        jvm.as_owner(|| fs::write(exchange.outside(REQUEST_FILE), json)).with_context(|| {
            format!("cannot write in {} of JVM {}", exchange.inside().display(), jvm.pid())
        })?;
        match jvm.load_agent(&self.library, &format!("control={}", exchange.inside().display())) {
            Err(error) if error.is::<LoadingForbidden>() && jvm.loaded_agent().is_some() => {
                self.call_without_loading(&exchange)?
            }
            loaded => loaded?,
        }
        let reply = jvm.wait_for("the agent's reply", PATIENCE, || {
            Ok(jvm.as_owner(|| fs::read(exchange.outside(REPLY_FILE))).ok())
        })?;
        let value = serde_json::from_slice::<Reply>(&reply)
            .with_context(|| self.other_version())?
            .map_err(|why| anyhow!(text(&why)))?;
        serde_json::from_value(value).with_context(|| self.other_version())
    }

    fn call_without_loading(&self, exchange: &Scratch) -> Result<()> {
        let (jvm, waiting) = (self.jvm, exchange.outside(WAITING_FILE));
        jvm.as_owner(|| fs::rename(exchange.outside(REQUEST_FILE), &waiting))?;
        jvm.request_data_dump()?;
        let taken = jvm.wait_for("the agent", TAKING_PATIENCE, || Ok((!waiting.exists()).then_some(())));
        taken.map_err(|_| jvm.exit_or(anyhow!(self.other_version())))
    }

    fn other_version(&self) -> String {
        format!(
            "JVM {} has another version of the agent; use the pprof-jvm that came with it",
            self.jvm.pid()
        )
    }

    pub fn inspect<T: DeserializeOwned>(&self, inspection: Inspection) -> Result<T> {
        self.ask(&Request::Inspect(inspection))
    }

    pub fn status(&self) -> Result<Status> {
        self.ask(&Request::Status)
    }

    /// Begins a recording with the agent's `options`.
    pub fn attach(&self, options: String) -> Result<Status> {
        self.ask(&Request::Attach { options }).inspect(|status: &Status| self.session.set(status.session))
    }

    /// Whether the recording that this command began goes on.
    pub fn is_attached(&self) -> Result<bool> {
        self.status().map(|status| status.attached && status.session == self.session.get())
    }

    /// Ends the recording that this command began, unless its `duration=` or another command already has.
    pub fn detach(&self) -> Result<()> {
        self.ask::<Status>(&Request::EndSession { session: self.session.get() }).map(drop)
    }

    /// Asks for a `Count` or a `KnockOut`.
    pub fn change(&self, inspection: Inspection) -> Result<Change<'_>> {
        Ok(Change { agent: self, id: Some(self.inspect(inspection)?) })
    }

    /// Where the agent is to write a profile for us, as the JVM names it.
    pub fn profile_path(&self) -> String {
        self.scratch.profile_path()
    }

    pub fn profile_written(&self) -> Option<SystemTime> {
        self.scratch.profile_written()
    }

    pub fn read_profile(&self) -> Result<Profile> {
        self.scratch.read_profile()
    }

    /// The profile so far.
    pub fn dump(&self, reset: bool) -> Result<Profile> {
        self.ask::<Status>(&Request::Dump { files: vec![self.profile_path()], reset })?;
        self.read_profile()
    }
}

/// A change to methods, undone when dropped. If the command dies, the agent undoes it when its time is up.
pub(crate) struct Change<'a> {
    agent: &'a Agent<'a>,
    id: Option<u64>,
}

impl Change<'_> {
    /// Whether it was still in force.
    pub fn undo(&mut self) -> Result<bool> {
        self.id.take().map_or(Ok(false), |change| self.agent.inspect(Inspection::Restore { change }))
    }
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        let _ = self.undo();
    }
}
