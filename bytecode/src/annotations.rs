//! Finds the annotations on a method (4.7.16), and relocates those on its code (4.7.20).

use crate::bytes::Reader;
use crate::layout::Layout;
use crate::limits::MAX_ANNOTATION_DEPTH;
use crate::pool::Pool;
use crate::{Error, tables};

const LOCAL_VARIABLE: u8 = 0x40;
const RESOURCE_VARIABLE: u8 = 0x41;
const EXCEPTION_PARAMETER: u8 = 0x42;
const INSTANCEOF: u8 = 0x43;
const CAST: u8 = 0x47;
const METHOD_REFERENCE_TYPE_ARGUMENT: u8 = 0x4B;

/// Whether a `RuntimeVisibleAnnotations` has one of `types`. Like the JVM, it puts up with a damaged one.
pub(crate) fn has_any(mut body: Reader<'_>, pool: &Pool<'_>, types: &[&[u8]]) -> bool {
    let count = body.u16().unwrap_or(0);
    let mut found = (0..count).map_while(|_| pool.utf8(skip_annotation(&mut body, 0).ok()?));
    found.any(|name| types.contains(&name))
}

/// Patches `copy`, which holds the same bytes as `body`.
pub(crate) fn relocate(
    copy: &mut [u8],
    mut body: Reader<'_>,
    layout: &Layout<'_>,
    handler_indices: &[u16],
) -> Result<(), Error> {
    let base = body.offset();
    let mut patch_last_read = |body: &Reader<'_>, bytes: &[u8]| {
        let end = body.offset() - base;
        copy[end - bytes.len()..end].copy_from_slice(bytes);
    };
    for _ in 0..body.u16()? {
        match body.u8()? {
            LOCAL_VARIABLE | RESOURCE_VARIABLE => {
                for _ in 0..body.u16()? {
                    let scope = tables::scope(layout, body.u16()?, body.u16()?);
                    patch_last_read(&body, &scope);
                    let _local = body.u16()?;
                }
            }
            EXCEPTION_PARAMETER => {
                if let Some(index) = handler_indices.get(usize::from(body.u16()?)) {
                    patch_last_read(&body, &index.to_be_bytes());
                }
            }
            target @ INSTANCEOF..=METHOD_REFERENCE_TYPE_ARGUMENT => {
                let offset = layout.instruction(body.u16()?.into()) as u16;
                patch_last_read(&body, &offset.to_be_bytes());
                if target >= CAST {
                    let _type_argument = body.u8()?;
                }
            }
            _ => return Err(body.error("type annotation that does not belong on code")),
        }
        let path_len = body.u8()?;
        body.take(2 * usize::from(path_len))?;
        skip_annotation(&mut body, 0)?;
    }
    body.expect_end()
}

/// Returns the index of its type.
fn skip_annotation(body: &mut Reader<'_>, depth: usize) -> Result<u16, Error> {
    let annotation_type = body.u16()?;
    for _ in 0..body.u16()? {
        let _name = body.u16()?;
        skip_value(body, depth)?;
    }
    Ok(annotation_type)
}

/// An `element_value` (4.7.16.1).
fn skip_value(body: &mut Reader<'_>, depth: usize) -> Result<(), Error> {
    if depth > MAX_ANNOTATION_DEPTH {
        return Err(body.error("annotation nested too deeply"));
    }
    match body.u8()? {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => body.take(2).map(drop),
        b'e' => body.take(4).map(drop),
        b'@' => skip_annotation(body, depth + 1).map(drop),
        b'[' => (0..body.u16()?).try_for_each(|_| skip_value(body, depth + 1)),
        _ => Err(body.error("unknown kind of annotation value")),
    }
}
