//! Reads an ISA string, as the specification's chapter on naming and the profiles define it.
//!
//! A string is `rv64` and single letters, or a profile, and then further extensions. Each may have a
//! version, and a longer name runs to the next underscore. Case does not count, and here neither
//! does order. The result is closed under implication, so `g`, `b` and a profile need no special case.

use std::collections::BTreeSet;

const LETTERS: &str = "iegmafdqcbvh";

/// The standard extensions that start with `z`, but for `zvl`.
const UNPRIVILEGED: &str = "\
    zic64b zicbom zicbop zicboz ziccamoa ziccamoc ziccif zicclsm ziccrse zicfilp zicfiss zicntr \
    zicond zicsr zifencei zihintntl zihintpause zihpm zimop zmmul \
    za128rs za64rs zaamo zabha zacas zalasr zalrsc zama16b zawrs \
    zfa zfbfmin zfh zfhmin zfinx zdinx zhinx zhinxmin zca zcb zcd zce zcmop zcmp zcmt \
    zba zbb zbc zbkb zbkc zbkx zbs zk zkn zknd zkne zknh zkr zks zksed zksh zkt ztso \
    zvbb zvbc zve32f zve32x zve64d zve64f zve64x zvfbfmin zvfbfwma zvfh zvfhmin zvkb zvkg zvkn \
    zvknc zvkned zvkng zvknha zvknhb zvks zvksc zvksed zvksg zvksh zvkt";

/// How the names of privileged and of vendors' extensions start. None matters to our code.
const OPEN_FAMILIES: [&str; 6] = ["sd", "sh", "sm", "ss", "sv", "x"];

/// Each profile, with those of its mandatory extensions that matter here.
const PROFILES: [(&str, &str); 9] = [
    ("rvi20u64", "i"),
    ("rva20u64", "gc"),
    ("rva20s64", "gc"),
    ("rva22u64", "gcb"),
    ("rva22s64", "gcb"),
    ("rva23u64", "gcbv"),
    ("rva23s64", "gcbv"),
    ("rvb23u64", "gcb"),
    ("rvb23s64", "gcb"),
];

/// Whoever has all on the left has all on the right. One pass in this order finds everything.
const IMPLICATIONS: [(&str, &str); 13] = [
    ("g", "i m a f d"),
    ("b", "zba zbb"),
    ("q", "d"),
    ("v", "d"),
    ("zve64d", "d"),
    ("zcd", "zca d"),
    ("d", "f"),
    ("zcb", "zca"),
    ("zca zcd", "c"),
    ("zaamo zalrsc", "a"),
    ("zce", "zcmp"),
    ("zdinx", "zfinx"),
    ("zhinx", "zfinx"),
];

/// These reuse each other's encodings.
const CONFLICTS: [(&str, &str); 5] = [
    ("f", "zfinx"),
    ("f", "zhinxmin"),
    ("c", "zcmp"),
    ("c", "zcmt"),
    ("i", "e"),
];

pub(super) fn is_rv32(text: &str) -> bool {
    text.get(..4)
        .is_some_and(|it| it.eq_ignore_ascii_case("rv32"))
}

/// The extensions that `text` names or implies, or what is wrong with it.
pub(super) fn extensions(text: &str) -> Result<BTreeSet<String>, String> {
    let lower = text.to_ascii_lowercase();
    let (first, others) = lower.split_at(lower.find('_').unwrap_or(lower.len()));
    let profile = PROFILES.iter().find(|it| it.0 == first).map(|it| it.1);
    let letters = profile
        .or(first.strip_prefix("rv64"))
        .or(first.strip_prefix("rv32"));
    let letters = letters.ok_or_else(|| format!("`{text}` is neither RV64 nor RV32"))?;

    let mut found = BTreeSet::new();
    for mut rest in format!("{letters}{others}").split('_') {
        if rest.is_empty() {
            return Err(format!("`{text}` has no extension where one must follow"));
        }
        while !rest.is_empty() {
            let Extension { name, version } = take_extension(&mut rest);
            check(name, version)?;
            found.insert(name.to_owned());
        }
    }
    for (given, implied) in IMPLICATIONS {
        if given.split(' ').all(|it| found.contains(it)) {
            found.extend(implied.split(' ').map(str::to_owned));
        }
    }
    match (CONFLICTS.iter()).find(|(a, b)| found.contains(*a) && found.contains(*b)) {
        Some((a, b)) => Err(format!("no machine has both `{a}` and `{b}`")),
        None => Ok(found),
    }
}

/// An extension as it is written, such as `zba` and `1p0`.
struct Extension<'a> {
    name: &'a str,
    version: &'a str,
}

/// Takes the first extension off `rest`.
fn take_extension<'a>(rest: &mut &'a str) -> Extension<'a> {
    let text = *rest;
    let mut cuts = text.char_indices().map(|(at, _)| at).skip(1);
    let (name_end, end) = if text.starts_with(['z', 's', 'x']) {
        let name_end = cuts.find(|&at| version_length(&text[at..]) == text.len() - at);
        (name_end.unwrap_or(text.len()), text.len())
    } else {
        let name_end = cuts.next().unwrap_or(text.len());
        (name_end, name_end + version_length(&text[name_end..]))
    };
    *rest = &text[end..];
    Extension {
        name: &text[..name_end],
        version: &text[name_end..end],
    }
}

/// The length of the `2` or `2p1` that `text` starts with, if any.
fn version_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let major = digits(text);
    match text[major..].strip_prefix('p').map(digits) {
        Some(minor @ 1..) if major > 0 => major + 1 + minor,
        _ => major,
    }
}

fn check(name: &str, version: &str) -> Result<(), String> {
    let vector_bits = name.strip_prefix("zvl").and_then(|it| it.strip_suffix('b'));
    let is_known = (name.len() == 1 && LETTERS.contains(name))
        || UNPRIVILEGED.split(' ').any(|it| it == name)
        || (5..=16).any(|power| vector_bits == Some(&(1 << power).to_string()))
        || name == "supm"
        || (name.len() > 1 && OPEN_FAMILIES.iter().any(|it| name.starts_with(it)));
    if !is_known {
        return Err(format!("unknown extension `{name}`"));
    }
    // Only another major version is incompatible, and that matters only in what we use.
    let needed = match name {
        "g" | "i" | "m" | "f" | "d" | "c" => "2",
        "b" | "v" | "zba" | "zbb" => "1",
        _ => return Ok(()),
    };
    if version.is_empty() || version.split('p').next() == Some(needed) {
        return Ok(());
    }
    Err(format!(
        "`{name}{version}` is not compatible with `{name}{needed}p0`"
    ))
}
