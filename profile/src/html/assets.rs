//! Joins the files in `page/` into one document.

use std::io::{self, Write};

macro_rules! page_files {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!("page/", $name))),*] };
}

const TEMPLATE: &str = include_str!("page/index.html");
const STYLES: &[&str] = page_files!["theme.css", "layout.css", "table.css", "charts.css"];

/// ES modules, each after those that it imports. They become one module, so no two may declare the same
/// top-level name, and an import cannot rename.
const SCRIPTS: &[&str] = page_files![
    "dom.js",
    "data.js",
    "format.js",
    "theme.js",
    "router.js",
    "widgets.js",
    "table.js",
    "pie.js",
    "tree.js",
    "edges.js",
    "groups.js",
    "columns.js",
    "headline.js",
    "overview.js",
    "relatives.js",
    "method.js",
    "canvas.js",
    "legend.js",
    "flame-model.js",
    "flame-chart.js",
    "flame.js",
    "tracks.js",
    "time-window.js",
    "timeline-strips.js",
    "timeline-stacks.js",
    "timeline.js",
    "filters.js",
    "about.js",
    "main.js",
];

pub(super) fn write_page<W: Write>(
    out: &mut W,
    data: impl FnOnce(&mut W) -> io::Result<()>,
) -> io::Result<()> {
    let (head, rest) = TEMPLATE.split_once("<!-- style -->").expect("the template has a place for the style");
    let (body, tail) =
        rest.split_once("<!-- data and script -->").expect("the template has a place for the data");
    write!(out, "{head}<style>\n{}</style>{body}", STYLES.concat())?;
    data(out)?;
    writeln!(out, r#"<script type="module">"#)?;
    for script in SCRIPTS {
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
