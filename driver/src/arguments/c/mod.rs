//! gcc's command line, for `sysyc cc` and for any other command with `-x c`.
//!
//! clap cannot read it: options of one dash have long names and joined values, and the order of files
//! and libraries matters. So gcc's words are taken out here, and clap reads the rest, which are our
//! own options.

mod cc;
mod features;
mod flags;
mod system;
mod words;

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;

pub(crate) use self::cc::{Cc, CcInput, InputKind, Question, RuleRequest, RuleTarget, Stage};
pub(crate) use self::flags::Flags;
pub(crate) use self::system::TRIPLES;
use self::words::Words;

/// Reads the words after `cc`. `takes_value` tells which of our own long options a value follows.
/// The last result is the words for clap.
pub(super) fn read_cc(
    typed: &[OsString],
    takes_value: impl Fn(&str) -> bool,
) -> Result<(Cc, Flags, Vec<OsString>), String> {
    let (mut cc, mut flags, mut words) = (Cc::default(), Flags::default(), Words::new(typed));
    while let Some(word) = words.next()? {
        let Some(flag) = as_flag(&word)? else {
            cc.add_input(word, flags.linker.len())?;
            continue;
        };
        if let Some(count) = flag
            .strip_prefix("-flto=")
            .filter(|it| it.parse::<NonZeroUsize>().is_ok())
        {
            flags.others.push(format!("--jobs={count}").into());
        }
        if cc.take(flag, &mut words)? || flags.take(flag, &mut words)? {
            continue;
        }
        let Some(name) = flag.strip_prefix("--").filter(|it| !it.is_empty()) else {
            return Err(format!("`{flag}` is not supported"));
        };
        if !takes_value(name) {
            flags.others.push(word);
        } else if let Some(mut value) = words.value(flag, flag)? {
            // It is read again as one word, since `--emit` may name a stage.
            value = [word.as_os_str(), &value].join(OsStr::new("="));
            words.push_front([value].into_iter());
        }
    }
    let others = std::mem::take(&mut flags.others);
    Ok((cc, flags, others))
}

/// Takes gcc's flags out of another command line, if that has `-x c`.
pub(super) fn read_flags(typed: &[OsString]) -> Result<Option<(Flags, Vec<OsString>)>, String> {
    let end = typed.iter().position(|it| it == "--");
    let (options, operands) = typed.split_at(end.unwrap_or(typed.len()));
    let names_c = |pair: &[OsString]| pair[1] == "-xc" || (pair[0] == "-x" && pair[1] == "c");
    if !options.windows(2).any(names_c) {
        return Ok(None);
    }
    let (mut flags, mut words) = (Flags::default(), Words::new(options));
    while let Some(word) = words.next()? {
        match as_flag(&word)? {
            Some("--against") => flags
                .others
                .extend([word].into_iter().chain(words.next_verbatim())),
            // Here a number may follow it.
            Some("-O") => flags.others.push(word),
            Some(flag) if flags.take(flag, &mut words)? => {}
            _ => flags.others.push(word),
        }
    }
    let others = [&std::mem::take(&mut flags.others), operands].concat();
    Ok(Some((flags, others)))
}

/// The text of `word`, unless it names a file.
fn as_flag(word: &OsStr) -> Result<Option<&str>, String> {
    if !matches!(word.as_encoded_bytes(), [b'-', _, ..]) {
        return Ok(None);
    }
    let advice = "give its value as a word of its own";
    let text = word.to_str().map(Some);
    text.ok_or_else(|| format!("`{}` is not UTF-8; {advice}", word.display()))
}
