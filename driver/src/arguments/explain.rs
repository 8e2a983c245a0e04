//! `--explain`: what a code of diagnostics means.
//!
//! `explanations.txt` has the text for each code under a line `== CODE`, just as it is shown. A test
//! runs the examples in it.

use sysyc_frontend::Code;

const EXPLANATIONS: &str = include_str!("explanations.txt");

/// The code of this name, in either case.
pub(super) fn code(name: &str) -> Result<Code, &'static str> {
    let found = Code::ALL
        .iter()
        .find(|it| it.name().eq_ignore_ascii_case(name));
    found
        .copied()
        .ok_or("there is no such code; one stands after each message, as in [E0201]")
}

pub(crate) fn explanation(code: Code) -> String {
    let text = EXPLANATIONS
        .split("\n== ")
        .find_map(|it| it.strip_prefix(code.name()));
    format!(
        "{code}: {}\n\n{}\n",
        code.summary(),
        text.unwrap_or_default().trim()
    )
}
