//! The results of `sysyc test` as JUnit XML, which CI services read.

use std::time::Duration;

/// How one case went.
pub(super) struct Verdict {
    pub(super) name: String,
    pub(super) elapsed: Duration,
    pub(super) failure: Option<String>,
}

pub(super) fn report(verdicts: &[Verdict]) -> String {
    let failures = verdicts.iter().filter(|it| it.failure.is_some()).count();
    let seconds: f64 = verdicts.iter().map(|it| it.elapsed.as_secs_f64()).sum();
    let totals = format!(
        r#"tests="{}" failures="{failures}" time="{seconds:.3}""#,
        verdicts.len()
    );
    let cases: String = verdicts.iter().map(test_case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  \
         <testsuite name=\"sysyc\" {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn test_case(verdict: &Verdict) -> String {
    let (name, seconds) = (escape(&verdict.name), verdict.elapsed.as_secs_f64());
    let start = format!(r#"    <testcase classname="sysyc" name="{name}" time="{seconds:.3}""#);
    match verdict.failure.as_deref().map(escape) {
        Some(message) => {
            format!("{start}>\n      <failure message=\"{message}\"/>\n    </testcase>\n")
        }
        None => format!("{start}/>\n"),
    }
}

/// `text` as the value of an attribute. XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '&' | '<' | '>' | '"' => format!("&#{};", u32::from(character)),
        _ if character.is_control() => character.escape_default().to_string(),
        _ => character.to_string(),
    });
    escaped.collect()
}
