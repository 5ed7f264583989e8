//! The Perfetto UI cannot read a local file, so we serve it one, once.

use crate::terminal::shown;
use anyhow::{Result, anyhow, bail};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek};
use std::net::TcpListener;
use std::path::Path;
use std::time::{Duration, Instant};
use tiny_http::{Header, Method, Request, Response, Server};

const UI: &str = "https://ui.perfetto.dev";
/// The one local address that the UI's content security policy lets it fetch from.
const ADDRESS: &str = "127.0.0.1:9001";
const PATIENCE_MINUTES: u64 = 5;

pub(super) fn serve(path: &Path, trace: &File, browse: fn(&OsStr) -> Result<()>) -> Result<()> {
    let by_hand = format!("or open {UI} and drop {} on it", shown(path));
    let listener = TcpListener::bind(ADDRESS).map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => anyhow!(
            "{ADDRESS} is busy, and the Perfetto UI fetches from no other port. Stop what listens there (often \
             trace_processor or an earlier --open), {by_hand}"
        ),
        _ => anyhow!("cannot listen on {ADDRESS}: {error}. Mend that, {by_hand}"),
    })?;
    let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;

    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let route = format!("/{}", name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_"));
    let address = format!("{UI}/#!/?url=http://{ADDRESS}{route}");
    anstream::eprintln!("pprof-jvm: waiting for the Perfetto UI to fetch the trace: {address}");
    if let Err(error) = browse(address.as_ref()) {
        anstream::eprintln!("pprof-jvm: {error}. Open that address yourself, or stop with Ctrl-C");
    }

    let deadline = Instant::now() + Duration::from_secs(60 * PATIENCE_MINUTES);
    while let Some(request) = server.recv_timeout(deadline.saturating_duration_since(Instant::now()))? {
        // A client that went away may come again.
        if answer(request, &route, trace).unwrap_or(false) {
            return Ok(());
        }
    }
    bail!("the Perfetto UI did not fetch the trace in {PATIENCE_MINUTES} minutes. Try again, {by_hand}")
}

/// Returns whether the trace was sent.
fn answer(request: Request, route: &str, mut trace: &File) -> io::Result<bool> {
    let is_from_ui = request.headers().iter().any(|it| it.field.equiv("Origin") && it.value == UI);
    let (mut response, is_trace) = match request.method() {
        _ if !is_from_ui => {
            let refusal = Response::from_string(format!("Only the origin {UI} is served.\n"));
            return request.respond(refusal.with_status_code(403)).map(|()| false);
        }
        Method::Options => (Response::empty(204).boxed(), false),
        Method::Get if request.url() == route => {
            trace.rewind()?;
            // The length lets the UI show its progress.
            (Response::from_file(trace.try_clone()?).with_chunked_threshold(usize::MAX).boxed(), true)
        }
        _ => (Response::empty(404).boxed(), false),
    };
    for field in [
        ("Access-Control-Allow-Origin", UI),
        ("Access-Control-Allow-Private-Network", "true"),
        ("Cache-Control", "no-store"),
    ] {
        response.add_header(Header::from_bytes(field.0, field.1).expect("the fields are ASCII"));
    }
    request.respond(response).map(|()| is_trace)
}
