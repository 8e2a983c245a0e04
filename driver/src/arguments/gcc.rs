//! Flags as gcc spells them.
//!
//! gcc writes long options with one dash, and joins a value to a letter or leaves it out. clap can do
//! neither, so each such word is respelled before clap sees it, one word for one. An error is then
//! made to name the word that was typed.

use std::ffi::{OsStr, OsString};

use clap::error::{ContextKind, ContextValue, ErrorKind};

/// These have a twin with two dashes.
const LONG: [&str; 5] = ["-march", "-mtune", "-mcpu", "-mabi", "-mcmodel"];

/// These ask for what is done in any case.
const ALWAYS: [&str; 16] = [
    "-static",
    "-no-pie",
    "-pipe",
    "-fwrapv",
    "-fno-strict-overflow",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-fno-fast-math",
    "-fsingle-precision-constant",
    "-fomit-frame-pointer",
    "-fno-stack-protector",
    "-fno-common",
    "-fno-pic",
    "-fno-PIC",
    "-fno-pie",
    "-fno-PIE",
];

/// The command line as clap can read it.
pub(super) fn respell(typed: &[OsString]) -> Vec<OsString> {
    let mut words = typed.to_vec();
    let flags = typed.iter().enumerate().skip(1);
    for (index, word) in flags.take_while(|(_, word)| *word != "--") {
        let next = typed.get(index + 1).and_then(|it| it.to_str());
        if typed[index - 1] != "--against"
            && let Some(word) = word.to_str().and_then(|it| respelled(it, next))
        {
            words[index] = word.into();
        }
    }
    words
}

fn respelled(word: &str, next: Option<&str>) -> Option<String> {
    let name = word.split_once('=').map_or(word, |it| it.0);
    let level = word.strip_prefix("-ggdb").or(word.strip_prefix("-g"));
    let word = match (word, level) {
        _ if LONG.contains(&name) => return Some(format!("-{word}")),
        _ if ALWAYS.contains(&word) => "--as-always",
        ("-pedantic" | "-pedantic-errors", _) => "--pedantic",
        ("-fverbose-asm", _) => "--verbose-asm",
        // `-O 2` is ours.
        ("-O", _) if next.is_none_or(|it| it.parse::<u8>().is_err()) => "-O1",
        // Neither unrolls nor clones, which is what sets our two levels apart.
        ("-Os" | "-Oz" | "-Og", _) => "--cheap-passes",
        ("-Ofast", _) => "-O3",
        (_, Some("0")) => "--no-line-table",
        (_, Some("" | "1" | "2" | "3")) => "-g",
        _ => return None,
    };
    Some(word.to_owned())
}

/// How the user spelled the last of the words that clap knows as `flag`.
pub(super) fn as_typed<'a>(typed: &'a [OsString], flag: &'a str) -> &'a str {
    let position = respell(typed).iter().rposition(|it| it == flag);
    position.and_then(|it| typed[it].to_str()).unwrap_or(flag)
}

/// Makes `error` name a flag of one dash as it was typed. clap names only a letter of it, or its
/// respelling, and does not say which word it was. That is the word up to which `parse` fails alike.
pub(super) fn name_as_typed(
    mut error: clap::Error,
    typed: &[OsString],
    parse: impl Fn(&[OsString]) -> Option<clap::Error>,
) -> clap::Error {
    use ErrorKind::*;
    let essence = |error: &clap::Error| {
        let context = [ContextKind::InvalidArg, ContextKind::InvalidValue];
        (error.kind(), context.map(|it| error.get(it).cloned()))
    };
    let (words, wanted) = (respell(typed), essence(&error));
    let fails_alike =
        |length: usize| parse(&words[..length]).is_some_and(|it| essence(&it) == wanted);
    let culprit = (1..typed.len())
        .find(|&it| has_one_dash(&typed[it]) && fails_alike(it + 1) && !fails_alike(it));
    if let (UnknownArgument | InvalidValue | ValueValidation, Some(index)) = (error.kind(), culprit)
    {
        let word = typed[index].to_string_lossy().into_owned();
        error.insert(ContextKind::InvalidArg, ContextValue::String(word));
        if error.kind() == UnknownArgument {
            // They are about the letter or the respelling too.
            error.remove(ContextKind::Suggested);
            error.remove(ContextKind::SuggestedArg);
        }
    }
    error
}

fn has_one_dash(word: &OsStr) -> bool {
    matches!(word.as_encoded_bytes(), [b'-', second, ..] if *second != b'-')
}
