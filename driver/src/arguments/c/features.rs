//! What becomes of gcc's `-f`, `-m` and `-W` flags that have no counterpart here.
//!
//! There are more than a thousand, and nearly all only steer gcc's optimiser or its warnings. So a
//! flag is harmless unless it is listed here. A name that ends in `*` stands for all that start so.

/// These change what a program means, how it is laid out, or what it writes as it runs.
const UNSUPPORTED: &[&str] = &[
    "--coverage",
    "-###",
    "-C",
    "-CC",
    "-MG",
    "-coverage",
    "-fblocks",
    "-fcall-saved-*",
    "-fcall-used-*",
    "-fcond-mismatch",
    "-fexec-charset=*",
    "-ffixed-*",
    "-fgnu-tm",
    "-finput-charset=*",
    "-finstrument-functions",
    "-fleading-underscore",
    "-fms-extensions",
    "-fno-signed-bitfields",
    "-fnon-call-exceptions",
    "-fopenacc",
    "-fopenmp",
    "-fpack-struct*",
    "-fpatchable-function-entry=*",
    "-fpcc-struct-return",
    "-fplan9-extensions",
    "-fplugin=*",
    "-fprofile-arcs",
    "-fprofile-generate*",
    "-frounding-math",
    "-fsanitize*",
    "-fshort-enums",
    "-fshort-wchar",
    "-fsignaling-nans",
    "-fsingle-precision-constant",
    "-fsplit-stack",
    "-fsso-struct=*",
    "-ftest-coverage",
    "-ftrapv",
    "-ftrivial-auto-var-init=*",
    "-funsigned-bitfields",
    "-fwide-exec-charset=*",
    "-imacros",
    "-p",
    "-pg",
    "-traditional*",
    "-undef",
];

/// These name what is done in any case, and are exceptions to the list above.
const DEFAULTS: &[&str] = &[
    "-fexec-charset=UTF-8",
    "-fexec-charset=utf-8",
    "-finput-charset=UTF-8",
    "-finput-charset=utf-8",
    "-ftrivial-auto-var-init=uninitialized",
];

/// These guard a faulty program. A sound one is the same without them, but the user should know.
const UNGUARDED: &[&str] = &[
    "-fharden-*",
    "-fstack-check*",
    "-fstack-clash-protection",
    "-fstack-protector*",
    "-fzero-call-used-regs=*",
];

const HARMLESS: &[&str] = &[
    "--no-warnings",
    "--pedantic*",
    "--pipe",
    "-W*",
    "-f*",
    "-g*",
    "-mbranch-cost=*",
    "-mdiv",
    "-mexplicit-relocs",
    "-mfdiv",
    "-misa-spec=*",
    "-mlittle-endian",
    "-mno-explicit-relocs",
    "-mno-plt",
    "-mno-save-restore",
    "-mno-shorten-memrefs",
    "-mno-strict-align",
    "-mplt",
    "-mrelax",
    "-msave-restore",
    "-mshorten-memrefs",
    "-msmall-data-limit=*",
    "-no-canonical-prefixes",
    "-pedantic*",
    "-pipe",
];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Treatment {
    Refuse,
    Warn,
    Ignore,
}

/// What to do with `flag`, if it is one of gcc's.
pub(super) fn treatment(flag: &str) -> Option<Treatment> {
    let is_among = |names: &[&str]| {
        (names.iter()).any(|&name| {
            name.strip_suffix('*')
                .map_or(flag == name, |it| flag.starts_with(it))
        })
    };
    let lists = [
        (DEFAULTS, Treatment::Ignore),
        (UNSUPPORTED, Treatment::Refuse),
        (UNGUARDED, Treatment::Warn),
        (HARMLESS, Treatment::Ignore),
    ];
    lists.into_iter().find(|it| is_among(it.0)).map(|it| it.1)
}
