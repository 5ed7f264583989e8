//! No value gets into a statement's text, and what is no value stays.

use pprof_frameworks::sql::Dialect::{self, Any, Standard};
use pprof_frameworks::sql::normalised;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Each line has a statement, and after `=>` its text.
fn check(dialect: Dialect, cases: &str) {
    for (sql, text) in cases.lines().filter_map(|it| it.split_once(" => ")) {
        assert_eq!(normalised(&sql.replace('⏎', "\n"), dialect), text, "{sql}");
    }
}

#[test]
fn literals_become_question_marks_and_lists_fold() {
    let cases = r#"
select a1,t2.b from users2 t2 where c = 'o''brien' and d=? => select a1,t2.b from users2 t2 where c = ? and d=?
  select 1, -2.5e-3, .5, 0x1F, 1_000, 3L, a - 1, $1 => select ?, ?, ?, ?, ?, ?, a - ?, ?
select N'é', x'ff', E'a', _utf8'b', q'[c]', date '2020-01-01' => select ?, ?, ?, ?, ?, date ?
select $$a$$ from v$session where b = $t$c$t$ => select ? from v$session where b = ?
update t set a = true, b = null where c is not null and d is true => update t set a = ?, b = ? where c is not null and d is true
/* it's me */ select a -- don't⏎  from⏎t => select a from t
select a /* b /* c */ d */ from t => select a from t
select * from t where a in (1, 2,3) and b IN (?) and f(1, 2) => select * from t where a in (?) and b IN (?) and f(?, ?)
select * from t where (a, b) in ((1, 'x'), (2, 'y')) or c = any(array[1, -2]) => select * from t where (a, b) in ((?, ?)) or c = any(array[?])
insert into t (a, format) values (1, f('x')), (null, f('y')),(3,f('z')) returning a => insert into t (a, format) values (?, f(?)) returning a
select "t"."a", `b`, [c d] from "t" where a = "alice" => select "t"."a", `b`, [c d] from "t" where a = ?
create table users (name text, password varchar(9)) => create table users (name text, password varchar(?))
update users set password = 'x' where id = 1 => update users set password = ? where id = ?
create user scott identified by tiger quota 1 => create user scott identified ?
select 1; ALTER USER a PASSWORD "tiger" => select ?; ALTER USER a PASSWORD ?
set app.tenant to acme => set app.tenant to ?
pragma key = tiger => pragma key = ?
select 'never closed => select ?
select 'a\', b from t where c = 'd' => select ?
{call pay(?, 12)} => {call pay(?, ?)}"#;
    check(Standard, cases);
    check(Any, cases);
}

#[test]
fn what_only_some_databases_take_for_a_value_stays_in_the_others() {
    let sql = r#"select "a", b #> c from t where d like ? escape '\' order by e"#;
    assert_eq!(normalised(sql, Standard), sql.replace(r"'\'", "?"));
    assert_eq!(normalised(sql, Any), "select ?, b ?");
    check(Any, r#"select trim(a from "b") => select trim(a from ?)"#);
}

#[test]
fn a_huge_statement_gives_a_short_text() {
    let rows = vec!["(1, 'a')"; 20_000].join(", ");
    assert_eq!(normalised(&format!("insert into t values {rows}"), Any), "insert into t values (?, ?)");
    let wide = normalised(&format!("select {} from t", vec!["é"; 9000].join(", ")), Any);
    assert!(wide.chars().count() <= 2000 && wide.starts_with("select é") && wide.ends_with("é from t"));
    for piece in ["[", "in (", "#", "$a", "\"", "/*!", "set "] {
        assert!(normalised(&piece.repeat(50_000), Any).chars().count() <= 2000);
    }
}

type Spelling = fn(&str) -> String;

fn doubled(value: &str, quote: &str) -> String {
    format!("{quote}{}{quote}", value.replace(quote, &quote.repeat(2)))
}

fn backslashed(value: &str, quote: &str) -> String {
    format!("{quote}{}{quote}", value.replace('\\', r"\\").replace(quote, &format!("\\{quote}")))
}

const PLAIN: Spelling = |it| doubled(it, "'");
const LINE: Spelling = |it| format!("-- {}\n", it.replace(['\n', '\r'], ""));
const BLOCK: Spelling = |it| format!("/* {} */", it.replace("*/", "* /"));

/// The ways in which each database lets a value be written, by its manual.
const DATABASES: [(Dialect, &[Spelling]); 6] = [
    // PostgreSQL
    (
        Standard,
        &[
            PLAIN,
            LINE,
            |it| format!("E{}", backslashed(it, "'")),
            |it| format!("$v${it}$v$"),
            |it| format!("/* /* */ {} */", it.replace('/', "")),
        ],
    ),
    // H2
    (Standard, &[PLAIN, |it| format!("$${}$$", it.replace('$', "")), |it| LINE(it).replacen("-- ", "//", 1)]),
    // Oracle
    (Standard, &[PLAIN, BLOCK, |it| format!("nq'<{it}>'"), |it| format!("Q'~{it}~'")]),
    // MySQL
    (
        Any,
        &[
            BLOCK,
            |it| backslashed(it, "'"),
            |it| backslashed(it, "\""),
            |it| format!("#{}\n", it.replace('\n', "")),
            |it| format!("/*!50700 {} */", backslashed(it, "'")),
            |it| format!("a--{}", backslashed(it, "'")),
            |it| format!("`it's` = {}", backslashed(it, "'")),
        ],
    ),
    // SQLite
    (Any, &[PLAIN, LINE, BLOCK, |it| doubled(it, "\""), |it| format!("[it's] = {}", PLAIN(it))]),
    // SQL Server
    (Any, &[LINE, |it| format!("N{}", PLAIN(it)), |it| format!("#t.a = {}", PLAIN(it))]),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Only values have a `Z` or a `7`. The statement may break off anywhere.
    #[test]
    fn no_value_survives(
        (dialect, spellings) in select(&DATABASES[..]),
        values in prop::collection::vec((0..8usize, prop::collection::vec(select(&["Z", "Z", " Z ", "'", "\"", "\\", "$$", "--", "/*", "*/", "#", "\n", "\r", "]", "`", "é", ".", ")"][..]), 0..6)), 1..5),
        cut in 0..200usize,
    ) {
        let spelt = values.iter().map(|(way, pieces)| spellings.get(*way).map_or("7.7e-7".into(), |spell| spell(&pieces.concat())));
        let sql = format!("select {} from t", spelt.collect::<Vec<_>>().join(" , "));
        for (sql, dialect) in [(&sql, dialect), (&sql, Any), (&sql.chars().take(cut).collect(), dialect)] {
            let text = normalised(sql, dialect);
            prop_assert!(!text.contains(['Z', '7', '\n', '\r']), "{sql:?} gives {text:?}");
        }
    }

    #[test]
    fn any_text_gives_one_line(sql in r#"([()\[\],;'"`$q\\#*/.1é\n -]|in|values|set ){0,30}"#) {
        prop_assert!([Standard, Any].iter().all(|&it| !normalised(&sql, it).contains('\n')));
    }
}
