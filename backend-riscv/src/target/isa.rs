//! The instruction set: RV64GC and the extensions that `-march` adds to it.

use crate::ParseOptionError;
use std::fmt;
use std::str::FromStr;

/// The extensions that code may use beyond RV64GC. It parses from what `-march=` takes, such as
/// `rv64gc` or `rv64imafdc_zba_zbb`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Isa {
    /// Address generation: `sh2add` and its kin.
    pub zba: bool,
    /// Basic bit manipulation: `min`, `max`, `andn` and their kin.
    pub zbb: bool,
    /// Vectors, version 1.0.
    pub v: bool,
}

/// The single-letter extensions that all code needs.
const REQUIRED_LETTERS: &str = "imafdc";
/// Extensions that a machine may have, but that the compiler has no use for.
const UNUSED: &[&str] = &["zicsr", "zifencei", "zicond", "zbc", "zbs"];

impl FromStr for Isa {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Isa, ParseOptionError> {
        let fault = |what: String| {
            ParseOptionError(format!(
                "{what}; expected `rv64gc` or `rv64gcv`, with any of `_zba` and `_zbb` after it"
            ))
        };
        let lower = text.to_ascii_lowercase();
        let mut parts = lower.split('_');
        let letters = parts.next().and_then(|base| base.strip_prefix("rv64"));
        let letters = letters.ok_or_else(|| fault(format!("`{text}` is not 64-bit RISC-V")))?;
        let letters = letters.replace('g', "imafd");
        if let Some(missing) = REQUIRED_LETTERS.chars().find(|&it| !letters.contains(it)) {
            return Err(fault(format!("`{text}` lacks the `{missing}` extension")));
        }
        let extra_letters = letters.matches(|letter| !REQUIRED_LETTERS.contains(letter));
        let mut isa = Isa::default();
        for extension in extra_letters.chain(parts) {
            match extension {
                "v" => isa.v = true,
                "zba" => isa.zba = true,
                "zbb" => isa.zbb = true,
                "b" => (isa.zba, isa.zbb) = (true, true),
                _ if UNUSED.contains(&extension) => {}
                _ => return Err(fault(format!("unknown extension `{extension}`"))),
            }
        }
        Ok(isa)
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zba = if self.zba { "_zba" } else { "" };
        let zbb = if self.zbb { "_zbb" } else { "" };
        let v = if self.v { "v" } else { "" };
        write!(out, "rv64gc{v}{zba}{zbb}")
    }
}

#[cfg(test)]
mod tests {
    use super::Isa;

    fn parse(text: &str) -> String {
        match text.parse::<Isa>() {
            Ok(isa) => isa.to_string(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn accepts_each_spelling() {
        assert_eq!(parse("rv64gc"), "rv64gc");
        assert_eq!(parse("RV64IMAFDC_zicsr_zbb"), "rv64gc_zbb");
        assert_eq!(parse("rv64gc_zbb_zba"), "rv64gc_zba_zbb");
        assert_eq!(parse("rv64gcbv"), "rv64gcv_zba_zbb");
    }

    #[test]
    fn says_what_is_wrong() {
        assert!(parse("rv32gc").starts_with("`rv32gc` is not 64-bit RISC-V"));
        assert!(parse("rv64imac").starts_with("`rv64imac` lacks the `f` extension"));
        assert!(parse("rv64gc_zab").starts_with("unknown extension `zab`"));
    }
}
