//! The directives in a file test's comments, and the matching of its checks.

/// What a test's comments ask for.
#[derive(Debug, Default)]
pub(crate) struct Directives {
    /// The arguments of each run of the compiler.
    pub(crate) runs: Vec<Vec<String>>,
    pub(crate) checks: Vec<Check>,
}

#[derive(Debug)]
pub(crate) struct Check {
    line: usize,
    kind: CheckKind,
    pattern: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CheckKind {
    /// Some later line holds the pattern.
    Later,
    /// The very next line does.
    Next,
    /// No line does, between the matches before and after this check.
    Not,
}

impl Directives {
    /// Reads the comment lines (`//`, `;` or `--`) that start with a word and a colon.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut directives = Self::default();
        for (line, text) in (1..).zip(text.lines()) {
            let dashed = text.strip_prefix("--").map(|comment| ("", comment));
            let Some((before, comment)) = dashed.or(text.split_once("//")).or(text.split_once(';'))
            else {
                continue;
            };
            let comment = comment.trim();
            let word_end = comment.find([':', ' ']).unwrap_or(comment.len());
            let (word, rest) = comment.split_at(word_end);
            let stands_alone = before.trim().is_empty();
            let (kind, pattern) = match (word, rest.strip_prefix(':').filter(|_| stands_alone)) {
                ("RUN", Some(arguments)) => {
                    directives
                        .runs
                        .push(arguments.split_whitespace().map(str::to_owned).collect());
                    continue;
                }
                ("CHECK", Some(pattern)) => (CheckKind::Later, pattern),
                ("CHECK-NEXT", Some(pattern)) => (CheckKind::Next, pattern),
                ("CHECK-NOT", Some(pattern)) => (CheckKind::Not, pattern),
                _ if resembles_directive(word, rest) => {
                    return Err(format!(
                        "line {line}: misspelt or misplaced directive `{word}`"
                    ));
                }
                _ => continue,
            };
            if pattern.trim().is_empty() {
                return Err(format!("line {line}: the check has no pattern"));
            }
            directives.checks.push(Check {
                line,
                kind,
                pattern: squeeze(pattern),
            });
        }
        Ok(directives)
    }

    /// Matches the checks against `output`, in order.
    pub(crate) fn check(&self, output: &str) -> Result<(), String> {
        let lines: Vec<String> = output.lines().map(squeeze).collect();
        let mut rest = lines.as_slice();
        let mut forbidden = Vec::new();
        for check in &self.checks {
            let candidates = match check.kind {
                CheckKind::Not => {
                    forbidden.push(check);
                    continue;
                }
                CheckKind::Next => &rest[..rest.len().min(1)],
                CheckKind::Later => rest,
            };
            let found = candidates.iter().position(|line| check.matches(line));
            let found = found.ok_or(format!(
                "line {}: `{}` was not found",
                check.line, check.pattern
            ))?;
            forbid(&forbidden, &rest[..found])?;
            forbidden.clear();
            rest = &rest[found + 1..];
        }
        forbid(&forbidden, rest)
    }
}

impl Check {
    /// Whether the line holds the pattern, in which `{{.*}}` stands for any text.
    fn matches(&self, line: &str) -> bool {
        let mut parts = self.pattern.split("{{.*}}");
        parts
            .try_fold(line, |rest, part| Some(rest.split_once(part)?.1))
            .is_some()
    }
}

fn forbid(checks: &[&Check], lines: &[String]) -> Result<(), String> {
    for check in checks {
        if let Some(line) = lines.iter().find(|line| check.matches(line)) {
            return Err(format!(
                "line {}: `{}` was found in `{line}`",
                check.line, check.pattern
            ));
        }
    }
    Ok(())
}

fn resembles_directive(word: &str, rest: &str) -> bool {
    let is_shouted = word.len() > 2
        && word
            .chars()
            .all(|c| c.is_ascii_uppercase() || "-_".contains(c));
    let is_named = ["RUN", "CHECK"]
        .iter()
        .any(|name| word.to_uppercase().starts_with(name));
    let has_colon = rest.starts_with(':');
    (is_shouted && is_named) || (has_colon && (is_shouted || is_named))
}

/// Makes each run of white space one space.
fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::Directives;

    fn passes(checks: &str, output: &str) -> bool {
        Directives::parse(checks).unwrap().check(output).is_ok()
    }

    #[test]
    fn checks_match_in_order() {
        assert!(passes("; CHECK: a  1\n; CHECK: b{{.*}}d", "a\t1\nx\nbcd"));
        assert!(!passes("; CHECK: b\n; CHECK: a", "a\nb"));
        assert!(passes("; CHECK: a\n; CHECK-NEXT: b", "a\nb"));
        assert!(!passes("; CHECK: a\n; CHECK-NEXT: b", "a\nx\nb"));
    }

    #[test]
    fn a_negative_check_holds_between_its_neighbours() {
        let checks = "// CHECK: a\n// CHECK-NOT: x\n// CHECK: b";
        assert!(passes(checks, "x\na\nb\nx"));
        assert!(!passes(checks, "a\nx\nb"));
        assert!(!passes("// CHECK-NOT: x", "a\nx"));
    }

    #[test]
    fn a_misspelt_directive_is_refused() {
        for line in [
            "; CHEK: a",
            "; CHECK a",
            "; check: a",
            "; CHECK_NOT: a",
            "; CHECK:",
            "x; // CHECK: a",
        ] {
            assert!(Directives::parse(line).is_err(), "{line}");
        }
        assert!(Directives::parse("// Checks that: nothing.\n; Note: prose.").is_ok());
    }
}
