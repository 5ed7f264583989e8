//! Finding source, and only the right source.

use crate::detailed::{stored, with_source};
use crate::lines::annotated;
use pprof_profile::*;
use pprof_testkit::stored::{Profile, tables};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

const CART: &str = include_str!("source/shop/Cart.java");

fn put(root: &Path, path: &str, content: impl AsRef<[u8]>) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn listings(profile: &Profile, roots: &[PathBuf]) -> Vec<Listing> {
    Sources::new(&Analysis::of(&tables(profile)), roots).listings(0)
}

fn listing_of(content: impl AsRef<[u8]>) -> Listing {
    let root = tempfile::tempdir().unwrap();
    put(root.path(), "shop/Cart.java", content);
    listings(&stored(), &[root.path().into()]).remove(0)
}

#[test]
fn a_listing_is_the_whole_method_however_the_file_was_saved() {
    let method: Vec<&str> = CART.lines().take(20).skip(7).collect();
    let windows = format!("\u{feff}{}", CART.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [CART.as_bytes(), b"// Gr\xf6\xdfe"].concat();
    for content in [CART.into(), CART.replace('\n', "\r").into_bytes(), windows.into_bytes(), utf16, latin1] {
        let listing = listing_of(content);
        assert_eq!((listing.first_line, listing.warning), (8, None));
        assert_eq!(listing.text, method);
    }
}

#[test]
fn an_edited_file_gets_a_warning() {
    for (content, why) in [
        (CART.lines().take(12).collect::<Vec<_>>().join("\n"), "line 13, past the file's end"),
        (CART.replace("class Cart", "\n\n\nclass Cart"), "line 10, where the file has none"),
        (CART.replace("price(items.get(i))", "1"), "calls get at line 12"),
    ] {
        let warning = listing_of(content).warning.unwrap();
        assert!(warning.contains(why), "{warning}");
    }
}

#[test]
fn the_file_of_the_right_package_that_fits_is_chosen() {
    let root = tempfile::tempdir().unwrap();
    put(root.path(), "a/other/Cart.java", CART.replace("package shop", "package other"));
    assert_eq!(listings(&stored(), &[root.path().into()]), []);
    put(root.path(), "b/shop/Cart.java", "package shop;");
    put(root.path(), "c/flat/Cart.java", CART);
    assert!(listings(&stored(), &[root.path().into()])[0].path.ends_with("c/flat/Cart.java"));
}

#[test]
fn a_jar_is_read_when_named_or_found() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("shop-1-sources.jar");
    let mut jar = zip::ZipWriter::new(fs::File::create(&path).unwrap());
    jar.start_file("shop/Cart.java", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(CART.as_bytes()).unwrap();
    jar.finish().unwrap();
    for root in [path, root.path().into()] {
        check_source(&root).unwrap();
        let listing = listings(&stored(), &[root]).remove(0);
        assert!(listing.path.ends_with("sources.jar!/shop/Cart.java") && listing.text[0].contains("total("));
    }
    let not_a_jar = with_source().sources[0].join("shop/Cart.java");
    assert!(check_source(&not_a_jar).unwrap_err().to_string().contains("neither a directory nor a jar"));
}

#[cfg(unix)]
#[test]
fn no_name_or_link_leads_outside_the_roots() {
    let outside = tempfile::tempdir().unwrap();
    let root = outside.path().join("root");
    put(outside.path(), "shop/Cart.java", CART);
    put(&root, "shop/secret.txt", CART);
    std::os::unix::fs::symlink(outside.path().join("shop/Cart.java"), root.join("shop/Cart.java")).unwrap();
    std::os::unix::fs::symlink(outside.path(), root.join("up")).unwrap();
    let absolute = outside.path().join("shop/Cart.java").display().to_string();
    for name in ["Cart.java", "../../shop/Cart.java", "../shop/Cart.java", &absolute, "secret.txt"] {
        let mut profile = stored();
        profile.methods[0].source_file = Some(name.into());
        profile.methods[0].lines[7].file = Some(name.into());
        assert_eq!(listings(&profile, std::slice::from_ref(&root)), [], "{name}");
    }
}

#[test]
fn source_stays_text_in_a_terminal() {
    let root = tempfile::tempdir().unwrap();
    put(root.path(), "shop/Cart.java", CART.replace("sum = 0;", "sum = 0;\t// \x1b[2J"));
    let text = annotated(&stored(), &[0], &View { sources: vec![root.path().into()], ..View::default() });
    assert!(text.contains(r"sum = 0;    // \u{1b}[2J"), "{text}");
}

#[test]
fn calls_that_the_compiler_makes_up_get_no_warning() {
    for target in [
        "invokedynamic.accept()V",
        "java.util.Iterator.next()V",
        "java.lang.Long.longValue()J",
        "a.B.<init>()V",
    ] {
        let mut profile = stored();
        profile.methods[0].sites.iter_mut().for_each(|site| site.target = target.into());
        assert_eq!(listings(&profile, &with_source().sources)[0].warning, None, "{target}");
    }
}
