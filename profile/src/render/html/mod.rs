//! The interactive report: one HTML file that holds its style, its scripts and its data.
//!
//! The data is in several JSON blocks, so that the page parses the large ones only when a view needs them.

mod advice;
mod code;
mod diff;
mod parts;
mod queries;
mod slowest;
mod source;
mod stacks;
mod summary;
mod table;

use crate::analysis::own::MyCode;
use crate::analysis::{Analysis, View};
use serde_json::Value;
use stacks::Stacks;
use std::io::{self, Write};

macro_rules! built {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

const REPORT_SCRIPTS: &str = built!("report.html");
const DIFF_SCRIPTS: &str = built!("diff.html");

/// Returns whether the page holds source code.
pub(crate) fn write(profile: &Analysis, view: &View, out: &mut dyn Write) -> io::Result<bool> {
    let (own, excerpts) = (MyCode::of(profile), source::excerpts(profile, view));
    let (stacks, parts) = (Stacks::of(&own), parts::Parts::of(profile));
    let mut summary = summary::of(profile, profile.names(), profile.own_code());
    let has_source = excerpts.iter().any(|it| !it.lines.is_empty());
    summary["has"]["source"] = has_source.into();
    summary["noSource"] = view.no_source.into();
    summary["totals"]["startUp"] = own.start_up_ns.into();
    summary["totals"]["elsewhere"] = own.elsewhere_ns.into();
    summary["findings"] = advice::finding_list(&own);
    summary["excludes"] = advice::excludes(profile).into();
    (summary["threads"], summary["scopes"]) = (parts.threads(), parts.scopes());
    let blocks = [
        ("summary", summary),
        ("counts", parts.counts()),
        ("queries", queries::of(profile)),
        ("stacks", stacks.tables()),
        ("allocations", stacks::allocations(&own)),
        ("timeline", stacks.timeline(profile)),
        ("slowest", slowest::entries(profile)),
        ("edges", stacks::edges(profile)),
        ("code", code::tables(profile, &excerpts)),
    ];
    write_page(out, REPORT_SCRIPTS, "", &blocks).map(|()| has_source)
}

/// `plain_text` is what the page shows where scripts are blocked.
fn write_page(
    out: &mut dyn Write,
    scripts: &str,
    plain_text: &str,
    blocks: &[(&str, Value)],
) -> io::Result<()> {
    let split = |text: &'static str, slot| text.split_once(slot).expect("the template has every slot");
    let (head, rest) = split(include_str!("page/index.html"), "<!-- style -->");
    let (body, rest) = split(rest, "<!-- plain text -->");
    let (body_end, tail) = split(rest, "<!-- data and script -->");
    let plain_text = plain_text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    write!(out, "{head}<style>\n{}</style>{body}<pre>{plain_text}</pre>{body_end}", built!("style.css"))?;
    for (id, data) in blocks {
        // Only `<` can end a script element or change how it is parsed.
        let json = data.to_string().replace('<', r"\u003c");
        writeln!(out, r#"<script type="application/json" id="{id}">{json}</script>"#)?;
    }
    write!(out, "{scripts}{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Method, Profile};

    #[test]
    fn nothing_but_its_own_tag_ends_a_script() {
        let class = "<!--<script></SCRIPT>".to_owned();
        let methods = vec![Method { class, ..Method::default() }];
        let mut page = Vec::new();
        write(&Analysis::of(&Profile { methods, ..Profile::default() }), &View::default(), &mut page)
            .unwrap();
        let page = String::from_utf8(page).unwrap().to_lowercase();
        assert!(page.contains(r"\u003c!--\u003cscript>\u003c/script>"));
        assert_eq!(["<script", "</script", "<!--"].map(|it| page.matches(it).count()), [11, 11, 0]);
    }
}
