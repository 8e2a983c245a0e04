//! The directives that are read before a unit's first line, as the text of two files.

use super::options::{MacroOption, Options};
use crate::options::Standard;

/// What is true of RV64GC Linux whatever the options.
const TARGET: &str = include_str!("../../include/predefined.h");

/// The text of `<built-in>`.
pub(super) fn built_in(options: &Options) -> String {
    let mut text = TARGET.to_owned();
    let mut define = |name: &str, value: &str| text += &format!("#define {name} {value}\n");
    let language = &options.language;
    match language.standard {
        _ if options.is_assembly => define("__ASSEMBLER__", "1"),
        Standard::C89 => {}
        Standard::C99 => define("__STDC_VERSION__", "199901L"),
        Standard::C11 => define("__STDC_VERSION__", "201112L"),
        Standard::C17 => define("__STDC_VERSION__", "201710L"),
    }
    match language.gnu89_inline || language.standard == Standard::C89 {
        true => define("__GNUC_GNU_INLINE__", "1"),
        false => define("__GNUC_STDC_INLINE__", "1"),
    }
    if !language.signed_char {
        define("__CHAR_UNSIGNED__", "1");
    }
    if language.iso_keywords {
        define("__STRICT_ANSI__", "1");
    } else {
        define("linux", "1");
        define("unix", "1");
    }
    let is_hosted = u8::from(!options.is_freestanding);
    define("__STDC_HOSTED__", &is_hosted.to_string());
    let (days, seconds) = (options.time / 86_400, options.time % 86_400);
    let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    define("__DATE__", &format!("\"{}\"", date(days)));
    define(
        "__TIME__",
        &format!("\"{hour:02}:{minute:02}:{second:02}\""),
    );
    text
}

/// The text of `<command-line>`.
pub(super) fn command_line(options: &Options) -> String {
    let macros = options.macros.iter().map(|option| match option {
        MacroOption::Define(definition) => {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            format!("#define {name} {value}")
        }
        MacroOption::Undefine(name) => format!("#undef {name}"),
    });
    let includes = (options.includes.iter()).map(|it| format!("#include \"{}\"", it.display()));
    // A value ends with its first line, and an empty line keeps a last backslash from joining two.
    let line = |it: String| format!("{}\n\n", it.lines().next().unwrap_or_default());
    macros.chain(includes).map(line).collect()
}

/// The day that is `days` after 1 January 1970, as `Jan  1 1970`.
fn date(days: u64) -> String {
    const DAYS_IN_400_YEARS: u64 = 146_097;
    const MONTHS: [&str; 12] = [
        "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
    ];
    let mut year = 1970 + days / DAYS_IN_400_YEARS * 400;
    let mut day = days % DAYS_IN_400_YEARS;
    loop {
        let is_leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let february = 28 + u64::from(is_leap);
        let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        for (month, length) in MONTHS.into_iter().zip(lengths) {
            if day < length {
                return format!("{month} {:2} {year}", day + 1);
            }
            day -= length;
        }
        year += 1;
    }
}
