//! The interactive report: one HTML file that holds its style, its scripts and its data.
//!
//! The data is in several JSON blocks, so that the page parses the large ones only when a view needs them.

mod advice;
mod assets;
mod code;
mod diff;
mod parts;
mod source;
mod stacks;
mod summary;

use crate::analysis::own::OwnCode;
use crate::analysis::view::View;
use crate::model::Profile;
use crate::model::names::readable_names;
use code::ran;
use serde::Serialize;
use stacks::DepthFirst;
use std::io::{self, BufWriter, Write};
use summary::Summary;

const BUFFER_BYTES: usize = 1 << 16;

pub(crate) fn write(profile: &Profile, view: &View, out: &mut dyn Write) -> io::Result<()> {
    let out = &mut BufWriter::with_capacity(BUFFER_BYTES, out);
    assets::write_page(out, assets::REPORT_SCRIPTS, "", |out| {
        let (own, order) = (OwnCode::of(profile), DepthFirst::of(&profile.nodes));
        let summary = Summary::of(profile, readable_names(&profile.methods), &own).with_advice(profile);
        write_shared_blocks(out, profile, &summary, &order)?;
        write_block(out, "edges", &edges(profile))?;
        write_block(out, "timeline", &order.timeline(profile))?;
        write_block(out, "scopes", &parts::scopes(profile))?;
        write_block(out, "waits", &parts::waits(profile, &own))?;
        write_block(out, "code", &code::Code::of(profile, view))
    })?;
    out.flush()
}

pub(crate) fn holds_source(profile: &Profile, view: &View) -> bool {
    source::excerpts(profile, view).iter().any(|it| !it.lines.is_empty())
}

/// `both` has the methods of two profiles, which `names` names, and the stacks of each as a thread.
fn write_comparison(
    both: &Profile,
    names: Vec<String>,
    own: &OwnCode,
    comparison: &impl Serialize,
    plain_text: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let out = &mut BufWriter::with_capacity(BUFFER_BYTES, out);
    assets::write_page(out, assets::DIFF_SCRIPTS, plain_text, |out| {
        write_shared_blocks(out, both, &Summary::of(both, names, own), &DepthFirst::of(&both.nodes))?;
        write_block(out, "comparison", comparison)
    })?;
    out.flush()
}

fn write_shared_blocks(
    out: &mut impl Write,
    profile: &Profile,
    summary: &Summary,
    order: &DepthFirst,
) -> io::Result<()> {
    write_block(out, "summary", summary)?;
    write_block(out, "threads", &parts::threads(profile))?;
    write_block(out, "tree", &order.tree(profile))?;
    write_block(out, "paths", &order.paths(profile))
}

fn edges(profile: &Profile) -> impl Serialize {
    let rows = profile.edges.iter().map(|it| (it.caller, it.callee, it.calls, it.callee_ns, it.caller_ns));
    rows.collect::<Vec<_>>()
}

fn write_block(out: &mut impl Write, id: &str, data: &impl Serialize) -> io::Result<()> {
    write!(out, r#"<script type="application/json" id="{id}">"#)?;
    data.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, NoMarkup))?;
    writeln!(out, "</script>")
}

/// JSON without `<`, the only character that can end a script element or change how it is parsed.
struct NoMarkup;

impl serde_json::ser::Formatter for NoMarkup {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        for (index, piece) in fragment.split('<').enumerate() {
            if index > 0 {
                out.write_all(br"\u003c")?;
            }
            out.write_all(piece.as_bytes())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Method;

    #[test]
    fn nothing_but_its_own_tag_ends_a_script() {
        let class = "<!--<script></SCRIPT>".to_owned();
        let profile = Profile { methods: vec![Method { class, ..Method::default() }], ..Profile::default() };
        let mut page = Vec::new();
        write(&profile, &View::default(), &mut page).unwrap();
        let page = String::from_utf8(page).unwrap().to_lowercase();
        assert!(page.contains(r"\u003c!--\u003cscript>\u003c/script>"));
        assert_eq!(["<script", "</script", "<!--"].map(|it| page.matches(it).count()), [10, 10, 0]);
    }
}
