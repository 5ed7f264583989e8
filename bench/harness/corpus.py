"""Published performance bugs, each a release beside the one that fixed it, and ordinary uses of libraries."""
import hashlib
from dataclasses import dataclass


@dataclass(frozen=True)
class Bug:
    driver: str
    # Artifacts as GROUP:NAME:VERSION, with {} for the release.
    jars: str
    slow: str
    fixed: str
    size: int
    # The methods that the fix changed, and the one whose calls it took away.
    culprits: str
    # The powers of the size that the work has before and after the fix. None where the source does not settle it.
    orders: tuple[int | None, int | None]
    source: str


LANG, MATH, JSOUP = "org.apache.commons:commons-lang3:{}", "org.apache.commons:commons-math3:{}", "org.jsoup:jsoup:{}"
JACKSON = " ".join(f"com.fasterxml.jackson.core:jackson-{part}:2.12.7" for part in ("core", "databind", "annotations"))
JJWT = " ".join(f"io.jsonwebtoken:jjwt-{part}:{{}}" for part in ("api", "impl", "jackson"))
LOGGING = "commons-logging:commons-logging:1.2"

BUGS = [
    Bug("Links", "org.commonmark:commonmark:{}", "0.27.0", "0.27.1", 35_000,
        "parseLinkInfo Scanner.getSource SourceLines.getContent", (2, 1), "commonmark-java, pull request 418"),
    Bug("Table", JSOUP, "1.21.1", "1.21.2", 15_000,
        "Element.child childElementsList filterNodes", (2, 1), "jsoup, pull request 2373"),
    Bug("Log", "commons-lang:commons-lang:{}", "2.4", "2.5", 30_000, "ensureCapacity", (2, 1), "LANG-523"),
    Bug("TextArea", JSOUP, "1.14.2", "1.14.3", 5_500,
        "containsIgnoreCase nextIndexOf", (2, 1), "CharacterReader.java remembers its last search"),
    Bug("Escapes", LANG, "3.3.2", "3.4", 300_000, "LookupTranslator.translate", (1, 1), "LANG-935"),
    Bug("Removals", LANG, "3.4", "3.5", 180_000, "removeElements ArrayUtils.indexOf", (2, 1), "LANG-1176"),
    Bug("Decimal", "com.fasterxml.jackson.core:jackson-core:{}", "2.12.7", "2.13.0", 300_000,
        "parseBigDecimal", (2, None), "jackson-core, pull request 677"),
    Bug("Scalar", "org.yaml:snakeyaml:{}", "1.19", "1.20", 70_000,
        "StreamReader.peek", (2, None), "StreamReader.java keeps code points in an array"),
    Bug("Zones", "joda-time:joda-time:{}", "2.8.2", "2.9", 300_000,
        "TimeZoneId.parseInto csStartsWith", (1, 1), "DateTimeFormatterBuilder.java bisects the zones' names"),
    Bug("Median", MATH, "3.0", "3.1", 120_000, "Percentile.partition", (2, 1), "MATH-805"),
    Bug("Raffle", MATH, "3.3", "3.4", 60_000, "EnumeratedDistribution.sample", (2, 1), "MATH-1152"),
    Bug("Popularity", MATH, "3.5", "3.6", 1_800,
        "generalizedHarmonic AbstractIntegerDistribution.sample", (1, 1), "MATH-1220"),
    Bug("Routes", "org.springframework:spring-core:{}.RELEASE " + LOGGING, "3.0.7", "3.1.4", 300_000,
        "AntPathMatcher.matchStrings AntPathStringMatcher.<init> createPattern", (1, 1), "AntPathMatcher.java caches its patterns"),
    Bug("Dictionary", "org.apache.pdfbox:pdfbox:{} " + LOGGING, "2.0.26", "2.0.27", 20_000,
        "COSDictionary.setItem SmallMap.put SmallMap.findKey", (2, 1), "COSDictionary.java changes to a hash map"),
    Bug("Defaults", "org.json:json:{}", "20170516", "20171018", 1_400_000,
        "JSONObject.optInt JSONObject.getInt", (1, 1), "JSONObject.java's opt methods no longer catch"),
    Bug("Script", "org.mozilla:rhino:{}", "1.7R3", "1.7R4", 30_000, "ScriptRuntime.add", (2, 1), "ScriptRuntime.java makes a ConsString"),
    Bug("Tokens", f"{JJWT} {JACKSON}", "0.11.5", "0.12.3", 30_000,
        "Services.loadFirst", (1, 1), "Services.java caches its loaders"),
    Bug("Fields", "com.github.javaparser:javaparser-core:{}", "2.0.0", "2.1.0", 18_000,
        "sortByBeginPosition areInOrder", (2, None), "javaparser, pull request 75"),
    Bug("Surnames", "commons-codec:commons-codec:{}", "1.8", "1.9", 2_500,
        "RulesApplication.invoke patternAndContextMatches PhonemeBuilder.append PhonemeBuilder.apply", (1, 1), "CODEC-174"),
    Bug("Twins", "commons-io:commons-io:{}", "2.8.0", "2.9.0", 45, "contentEquals", (1, 1), "IOUtils.java compares blocks"),
    Bug("Chain", "com.google.guava:guava:{}", "19.0", "20.0", 1_300,
        "Iterators.concat Iterators$5.hasNext Iterators$5.next", (3, None), "Iterators.java flattens nested iterators"),
]

# The driver, its artifacts and its size.
ORDINARY = [
    ("Orders", "com.google.code.gson:gson:2.10.1", 300_000),
    ("Sheet", "org.apache.commons:commons-csv:1.10.0", 1_000_000),
    ("Letters", "org.freemarker:freemarker:2.3.32", 200_000),
    ("Roads", "org.jgrapht:jgrapht-core:1.0.1", 1_000),
    ("Index", "org.apache.lucene:lucene-core:8.11.2", 60_000),
    ("Passwords", "org.mindrot:jbcrypt:0.4", 12),
    ("Barcodes", "com.google.zxing:core:3.5.3", 2_000),
    ("Backup", "org.tukaani:xz:1.9", 60_000),
    ("Phones", "com.googlecode.libphonenumber:libphonenumber:8.13.27", 100_000),
    ("Equations", MATH.format("3.6.1"), 800),
    ("Cache", "com.github.ben-manes.caffeine:caffeine:3.1.8", 3_000_000),
    ("Pages", JSOUP.format("1.21.2"), 1_500),
    ("Spelling", "org.apache.commons:commons-text:1.9", 12_000),
    ("Revisions", "io.github.java-diff-utils:java-diff-utils:4.12", 5_000),
    ("Words", "", 5_000_000),
]
# Of bench/src, with their rounds.
WORKLOADS = {"xml": 8, "sql": 1, "js": 2, "json": 12}


def set_aside(names: list[str], count: int) -> list[str]:
    return sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())[:count]


# A third, on which no rule was tuned. The first three bugs were known before the rules.
ASIDE = {*set_aside([bug.driver for bug in BUGS[3:]], len(BUGS) // 3),
         *set_aside([driver for driver, _, _ in ORDINARY] + list(WORKLOADS), (len(ORDINARY) + len(WORKLOADS)) // 3)}
