//! Reads a `SourceDebugExtension` (4.7.11, JSR 45), by which Kotlin says where inlined lines come from.

/// Maps the lines of a class's line tables to lines of source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceMap {
    /// Each file's number and its path. The class's own source has no path.
    files: Vec<(u32, Option<String>)>,
    ranges: Vec<LineRange>,
    /// The line that each run of inlined lines was inlined into.
    callers: Vec<LineRange>,
    is_kotlin: bool,
}

/// `count` lines of a file from `source`, each of which stands for `stride` lines from `output` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct LineRange {
    source: u32,
    file: u32,
    count: u32,
    output: u32,
    stride: u32,
}

/// Kotlin's file for instructions that belong to no line.
const NO_SOURCE: &str = "kotlin/jvm/internal/fake.kt";

impl SourceMap {
    pub fn of_class_file(bytes: &[u8]) -> Option<Self> {
        crate::Class::parse(bytes).ok()?.source().ok()?.1
    }

    /// Reads the default stratum of a class that has this `SourceFile`. `None` if the text is no such map.
    pub fn parse(text: &str, source_file: &str) -> Option<Self> {
        let mut lines = text.lines().map(str::trim);
        lines.next().filter(|&first| first == "SMAP")?;
        let stratum = format!("*S {}", lines.nth(1)?);
        lines.find(|&line| line == stratum)?;
        let (mut map, mut section, mut file) = (Self::default(), "", 0);
        map.is_kotlin = stratum == "*S Kotlin";
        while let Some(line) = lines.next().filter(|line| !line.starts_with("*S") && *line != "*E") {
            match section {
                _ if line.starts_with('*') => section = line,
                _ if line.is_empty() => {}
                "*F" => {
                    let (number, name) = line.trim_start_matches(['+', ' ']).split_once(' ')?;
                    // Kotlin's path is that of a class, in the file's package.
                    let path = if line.starts_with('+') { lines.next()? } else { "" };
                    let directory = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
                    let name = name.rsplit('/').next()?;
                    map.files.push((number.parse().ok()?, Some(format!("{directory}{name}"))));
                }
                "*L" => {
                    map.ranges.push(LineRange::parse(line, file)?);
                    file = map.ranges.last()?.file;
                }
                _ => {}
            }
        }
        let callers = text.lines().map(str::trim).skip_while(|&line| line != "*S KotlinDebug");
        let callers = callers.skip_while(|&line| line != "*L").skip(1);
        map.callers = callers.map_while(|line| LineRange::parse(line, 0)).collect();
        // Kotlin lists the class's own file first, and again for each other class of it that is inlined.
        let first = map.files.first().and_then(|(_, path)| path.clone());
        let own = first.filter(|path| path.rsplit('/').next() == Some(source_file));
        map.files.iter_mut().filter(|(_, path)| *path == own).for_each(|(_, path)| *path = None);
        Some(map)
    }

    /// The file, unless it is the class's own, and the line in it. Line 0 is no line.
    pub fn locate(&self, line: u32) -> (Option<&str>, u32) {
        let found = self.ranges.iter().find_map(|range| {
            let index =
                line.checked_sub(range.output)?.checked_div(range.stride).filter(|&it| it < range.count)?;
            let (_, path) = self.files.iter().find(|(number, _)| *number == range.file)?;
            Some((path.as_deref(), range.source.checked_add(index)?))
        });
        match found {
            Some((Some(NO_SOURCE), _)) => (None, 0),
            found => found.unwrap_or((None, line)),
        }
    }

    /// Whether the line is a copy that Kotlin made of one elsewhere.
    pub fn is_inlined(&self, line: u32) -> bool {
        self.is_kotlin && self.locate(line) != (None, line)
    }

    /// The line in the class's own file: for code from another file, the line that it was inlined into, or 0.
    pub fn own_line(&self, line: u32) -> u32 {
        let holds = |it: &&LineRange| {
            line.checked_sub(it.output).is_some_and(|index| index < it.count.saturating_mul(it.stride))
        };
        match self.locate(line) {
            (None, own @ 1..) => own,
            _ => self.callers.iter().find(holds).map_or(0, |range| range.source),
        }
    }
}

impl LineRange {
    /// `source[#file][,count]:output[,stride]`. Without a file, it has that of the range before.
    fn parse(text: &str, previous_file: u32) -> Option<Self> {
        fn split(text: &str, separator: char, default: u32) -> Option<(&str, u32)> {
            text.split_once(separator)
                .map_or(Some((text, default)), |(rest, it)| Some((rest, it.parse().ok()?)))
        }
        let (input, output) = text.split_once(':')?;
        let ((input, count), (output, stride)) = (split(input, ',', 1)?, split(output, ',', 1)?);
        let (source, file) = split(input, '#', previous_file)?;
        Some(Self { source: source.parse().ok()?, file, count, output: output.parse().ok()?, stride })
    }
}

#[cfg(test)]
mod tests {
    use super::SourceMap;

    const KOTLIN: &str = "SMAP\nCart.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Cart.kt\nshop/Cart\n+ 2 _Collections.kt\n\
        kotlin/collections/CollectionsKt___CollectionsKt\n+ 3 Cart.kt\nshop/CartKt\n+ 4 fake.kt\n\
        kotlin/jvm/internal/FakeKt\n*L\n1#1,20:1\n1549#2:21\n1620#2,3:22\n18#3:25\n1#4:26\n\
        *S KotlinDebug\n*F\n+ 1 Cart.kt\nshop/Cart\n*L\n7#1:21\n7#1:22,3\n*E\n";

    #[test]
    fn inlined_lines_go_to_their_own_files() {
        for text in [KOTLIN.to_owned(), KOTLIN.replace('\n', "\r\n")] {
            let map = SourceMap::parse(&text, "Cart.kt").unwrap();
            let library = Some("kotlin/collections/_Collections.kt");
            assert_eq!(
                [7, 21, 24, 25, 26, 27].map(|line| map.locate(line)),
                [(None, 7), (library, 1549), (library, 1622), (None, 18), (None, 0), (None, 27)]
            );
            assert_eq!([5, 21, 24, 25, 26].map(|line| map.own_line(line)), [5, 7, 7, 18, 0]);
        }
    }

    #[test]
    fn several_lines_can_stand_for_one() {
        let text = "SMAP\na_jsp.java\nJSP\n*S JSP\n*F\n+ 0 a.jsp\nweb/a.jsp\n*L\n3,2:50,4\n9:70,0\n*E";
        let map = SourceMap::parse(text, "a_jsp.java").unwrap();
        let page = Some("web/a.jsp");
        assert_eq!(
            [53, 54, 58, 70].map(|line| map.locate(line)),
            [(page, 3), (page, 4), (None, 58), (None, 70)]
        );
    }

    #[test]
    fn other_text_is_no_map() {
        assert_eq!(SourceMap::parse("anything", "Cart.kt"), None);
        assert_eq!(SourceMap::parse(&KOTLIN.replace("18#3", "x"), "Cart.kt"), None);
    }
}
