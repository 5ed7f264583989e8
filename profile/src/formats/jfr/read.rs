//! Reads a recording one chunk at a time. Chunks that we wrote hold their profiles whole.

use super::bytes::Bytes;
use super::chunk::Chunk;
use super::constants::ONLY;
use super::events::{Events, Run, damaged};
use super::recording::Recording;
use super::stream::Chunks;
use super::{CHECKPOINT, METADATA, STORED, metadata};
use crate::model::Profile;
use crate::ops::merge::Merger;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::io::BufRead;

const UNFINISHED: &str = "it is truncated or unfinished, and no part of the recording is complete. If the JVM still runs, \
    jcmd PID JFR.dump filename=app.jfr writes a whole file";
const INCOMPLETE: &str =
    "The recording is truncated or unfinished. Its end is left out, of the duration too.";

pub(crate) fn read(
    input: &mut dyn BufRead,
    read_stored: fn(&[u8]) -> Result<Profile, String>,
) -> Result<Profile, String> {
    let (mut chunks, mut recording, mut merger) = (Chunks::new(input), None, None);
    let mut add = |profile| {
        merger
            .get_or_insert_with(Merger::default)
            .add(profile)
            .map_err(|it| format!("its chunks cannot be added up: {it}"))
    };
    while let Some(header) = chunks.next()? {
        let (mut rest, mut metadata, mut checkpoints, mut runs) =
            (Bytes(&chunks.events), None, Vec::new(), Vec::<Run>::new());
        while !rest.0.is_empty() {
            let start = (chunks.events.len() - rest.0.len()) as u32;
            let (id, event) = rest.event().map_err(damaged)?;
            match id {
                // Each repeats the one before it, with more types.
                METADATA => metadata = Some(event),
                CHECKPOINT => checkpoints.push(event),
                _ => {}
            }
            if runs.last().is_none_or(|last| last.id != id as u32) {
                runs.push(Run { id: id as u32, start });
            }
        }
        let (strings, elements) =
            metadata.ok_or("there is no metadata").and_then(metadata::strings).map_err(damaged)?;
        let types = metadata::types(&strings, elements).map_err(damaged)?;
        let chunk = Chunk::new(&types, &checkpoints, chunks.events.len()).map_err(damaged)?;
        match chunk.text(chunk.wanted_of(STORED, []).constant(ONLY)).map_err(damaged)? {
            none if none.is_empty() => {
                let events = Events { chunk: &chunk, header, bytes: &chunks.events, runs };
                recording.get_or_insert_with(Recording::default).add_chunk(&events, &events.kinds())?;
            }
            text => add(read_stored(
                &BASE64_STANDARD.decode(text).or(Err(damaged("the stored profile is not Base64")))?,
            )?)?,
        }
    }
    recording.map(|it| add(it.finish()?)).transpose()?;
    let mut profile = merger.ok_or(UNFINISHED)?.finish();
    profile.notes.splice(..0, chunks.is_incomplete.then(|| INCOMPLETE.into()));
    Ok(profile)
}
