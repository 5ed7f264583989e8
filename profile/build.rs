//! Gathers the page's style sheets and modules by following their imports, so that building needs no Node.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

const PAGE: &str = "src/render/html/page";

fn main() {
    println!("cargo::rerun-if-changed={PAGE}");
    let write =
        |name, text: String| fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join(name), text).unwrap();
    write("style.css", imports(&read("style.css"), "@import \"").map(read).collect());
    write("report.html", scripts("views/main.js"));
    write("diff.html", scripts("diff/main.js"));
}

fn read(name: &str) -> String {
    fs::read_to_string(Path::new(PAGE).join(name)).unwrap_or_else(|error| panic!("{PAGE}/{name}: {error}"))
}

fn imports<'a>(text: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(opening).skip(1).filter_map(|rest| Some(rest.split_once("\";")?.0))
}

/// The modules stay as they are written. An import map gives the browser each as a `data:` URL.
fn scripts(entry: &str) -> String {
    let (mut urls, mut pending) = (BTreeMap::new(), vec![entry.to_owned()]);
    while let Some(name) = pending.pop() {
        urls.entry(name).or_insert_with_key(|name| {
            let text = read(name);
            pending.extend(imports(&text, "} from \"").map(String::from));
            data_url(&format!("{text}//# sourceURL={name}"))
        });
    }
    let entries: Vec<String> = urls.iter().map(|(name, url)| format!("\"{name}\":\"{url}\"")).collect();
    format!(
        "<script type=\"importmap\">{{\"imports\":{{\n{}\n}}}}</script>\n<script type=\"module\">import \"{entry}\";</script>",
        entries.join(",\n")
    )
}

/// Escapes what is special in a URL, in a string of JSON, or in a script element.
fn data_url(text: &str) -> String {
    let escaped = |c: char| match c {
        '\0'..' ' | '%' | '#' | '\\' | '<' => format!("%{:02x}", c as u8),
        '"' => "\\\"".into(),
        _ => c.into(),
    };
    format!("data:text/javascript,{}", text.chars().map(escaped).collect::<String>())
}
