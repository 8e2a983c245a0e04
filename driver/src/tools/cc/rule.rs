//! `-M` and its kin: the rule that tells make which headers an object depends on.

use std::path::Path;

use sysyc_c::preprocess::Header;

use crate::arguments::{RuleRequest, RuleTarget};

/// `target` is the one that counts if the request names none.
pub(super) fn rule(
    request: &RuleRequest,
    target: &Path,
    source: &Path,
    headers: &[Header],
) -> String {
    let targets = request.targets.iter().map(|it| match it {
        RuleTarget::Verbatim(text) => text.clone(),
        RuleTarget::File(path) => quote(path),
    });
    let mut text = match request.targets.is_empty() {
        true => quote(target),
        false => targets.collect::<Vec<_>>().join(" "),
    };
    text += ":";
    if source != "-" {
        text += &format!(" {}", quote(source));
    }
    let headers = headers
        .iter()
        .filter(|it| !(it.is_system && request.omits_system_headers));
    let headers: Vec<String> = headers.map(|it| quote(&it.path)).collect();
    text.extend(headers.iter().map(|it| format!(" \\\n {it}")));
    text += "\n";
    if request.has_phony_headers {
        text.extend(headers.iter().map(|it| format!("{it}:\n")));
    }
    text
}

/// The name of a file as make reads it.
fn quote(path: &Path) -> String {
    let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
    let mut text = String::new();
    for character in name.chars() {
        match character {
            '$' => text.push('$'),
            '#' => text.push('\\'),
            // A backslash escapes only before a blank, and there each must be doubled.
            ' ' | '\t' => text += &"\\".repeat(1 + text.len() - text.trim_end_matches('\\').len()),
            _ => {}
        }
        text.push(character);
    }
    text
}
