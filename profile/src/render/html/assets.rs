//! Joins the files in `page/` into one document.

use std::io::{self, Write};

macro_rules! page_files {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!("page/", $name))),*] };
}

const TEMPLATE: &str = include_str!("page/index.html");
const STYLES: &[&str] = page_files![
    "theme.css",
    "layout.css",
    "controls.css",
    "table.css",
    "charts.css",
    "findings.css",
    "source.css",
    "diff/changes.css",
    "narrow.css",
];

/// ES modules, each after those that it imports. With a page's own they become one module, so no two may
/// declare the same top-level name, and an import cannot rename.
const SHARED_SCRIPTS: &[&str] = page_files![
    "dom.js",
    "data.js",
    "format.js",
    "theme.js",
    "place.js",
    "router.js",
    "widgets.js",
    "controls.js",
    "shell.js",
    "table.js",
    "listing.js",
    "tree.js",
    "tracks.js",
    "part.js",
    "weights.js",
    "canvas.js",
    "frames.js",
    "flame-model.js",
    "flame-search.js",
    "flame-chart.js",
    "flame-panel.js",
];

pub(super) const REPORT_SCRIPTS: &[&str] = page_files![
    "pie.js",
    "split-bar.js",
    "edges.js",
    "groups.js",
    "columns.js",
    "findings.js",
    "headline.js",
    "scopes.js",
    "opened-group.js",
    "overview.js",
    "code.js",
    "source.js",
    "line-columns.js",
    "sites.js",
    "lines.js",
    "waiting.js",
    "relatives.js",
    "method.js",
    "legend.js",
    "flame-style.js",
    "flame.js",
    "time-window.js",
    "timeline-strips.js",
    "timeline-stacks.js",
    "timeline.js",
    "filters.js",
    "about.js",
    "main.js",
];

pub(super) const DIFF_SCRIPTS: &[&str] = page_files![
    "diff/data.js",
    "diff/cells.js",
    "diff/counts.js",
    "diff/changes.js",
    "diff/scopes.js",
    "diff/method.js",
    "diff/flame.js",
    "diff/main.js",
];

/// `plain_text` is what the page shows where scripts are blocked.
pub(super) fn write_page<W: Write>(
    out: &mut W,
    scripts: &[&str],
    plain_text: &str,
    data: impl FnOnce(&mut W) -> io::Result<()>,
) -> io::Result<()> {
    let split = |text: &'static str, slot| text.split_once(slot).expect("the template has every slot");
    let (head, rest) = split(TEMPLATE, "<!-- style -->");
    let (body, rest) = split(rest, "<!-- plain text -->");
    let (body_end, tail) = split(rest, "<!-- data and script -->");
    let plain_text = plain_text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    write!(out, "{head}<style>\n{}</style>{body}<pre>{plain_text}</pre>{body_end}", STYLES.concat())?;
    data(out)?;
    writeln!(out, r#"<script type="module">"#)?;
    for script in SHARED_SCRIPTS.iter().chain(scripts) {
        write_without_imports(out, script)?;
    }
    write!(out, "</script>{tail}")
}

fn write_without_imports(out: &mut impl Write, script: &str) -> io::Result<()> {
    let mut in_import = false;
    for line in script.lines() {
        if in_import || line.starts_with("import ") {
            in_import = !line.ends_with(';');
        } else {
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}
