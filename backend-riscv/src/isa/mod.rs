//! The instruction set: what all code needs, and the extensions that `-march` adds to it.

mod naming;

use crate::option_error::ParseOptionError;
use std::fmt;
use std::str::FromStr;

/// The extensions that code may use beyond RV64IMFD. The default is RV64GC. It parses from what
/// `-march=` takes, such as `rv64gc`, `rv64i2p1_m_a_f_d_zba` or `rva22u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Isa {
    /// Address generation: `sh2add` and its kin.
    pub zba: bool,
    /// Basic bit manipulation: `min`, `max`, `andn` and their kin.
    pub zbb: bool,
    /// Vectors, version 1.0.
    pub v: bool,
    /// Compressed instructions.
    pub c: bool,
    /// Atomics. Our code has none, but must not claim them for a machine that lacks them.
    a: bool,
}

/// The extensions that all code needs.
const REQUIRED: [&str; 4] = ["i", "m", "f", "d"];

impl Default for Isa {
    fn default() -> Isa {
        Isa {
            zba: false,
            zbb: false,
            v: false,
            c: true,
            a: true,
        }
    }
}

impl Isa {
    /// The bytes of the shortest instruction, which divide the address of every one.
    pub(crate) fn instruction_alignment(self) -> u64 {
        if self.c { 2 } else { 4 }
    }

    /// The name with every version, as an object holds it.
    pub(crate) fn versioned_name(self) -> String {
        let parts = [
            (true, "rv64i2p0_m2p0"),
            (self.a, "_a2p0"),
            (true, "_f2p0_d2p0"),
            (self.c, "_c2p0"),
            (self.v, "_v1p0"),
            (self.zba, "_zba1p0"),
            (self.zbb, "_zbb1p0"),
        ];
        parts.iter().filter(|it| it.0).map(|it| it.1).collect()
    }
}

impl FromStr for Isa {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Isa, ParseOptionError> {
        let fault = |what: String| {
            ParseOptionError(format!(
                "{what}; expected an ISA such as `rv64gc` or `rv64gcv_zba_zbb`, or a profile such as `rva22u64`"
            ))
        };
        let found = naming::extensions(text).map_err(fault)?;
        if let Some(missing) = REQUIRED.iter().find(|&&it| !found.contains(it)) {
            return Err(fault(format!("`{text}` lacks the `{missing}` extension")));
        }
        let [zba, zbb, v, c, a] = ["zba", "zbb", "v", "c", "a"].map(|it| found.contains(it));
        Ok(Isa { zba, zbb, v, c, a })
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let base = if self.a { "g" } else { "imfd" };
        let c = if self.c { "c" } else { "" };
        let v = if self.v { "v" } else { "" };
        let zba = if self.zba { "_zba" } else { "" };
        let zbb = if self.zbb { "_zbb" } else { "" };
        write!(out, "rv64{base}{c}{v}{zba}{zbb}")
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
    fn reads_versions_implications_and_profiles() {
        for (text, meaning) in [
            ("rv64g", "rv64g"),
            ("rv64imd", "rv64imfd"),
            ("rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0", "rv64gc"),
            ("rv64i2m2a2f2d2c2v1p0zba1p0_zicbop1", "rv64gcv_zba"),
            ("rv64gcv_zvl128b_zve32x1p0", "rv64gcv"),
            ("rv64gc_zve64d_zvl256b1p0", "rv64gc"),
            ("rv64g_zca", "rv64g"),
            ("rv64g_zca_zcd", "rv64gc"),
            ("rv64gch_sv39_svinval_xtheadba", "rv64gc"),
            ("rva20u64", "rv64gc"),
            ("RVA22U64", "rv64gc_zba_zbb"),
            ("rva22u64_v", "rv64gcv_zba_zbb"),
            ("rva23u64", "rv64gcv_zba_zbb"),
            ("rvb23u64", "rv64gc_zba_zbb"),
            ("rvi20u64_m_d", "rv64imfd"),
        ] {
            assert_eq!(parse(text), meaning, "{text}");
            assert_eq!(parse(meaning), meaning);
            assert_eq!(
                parse(&text.parse::<Isa>().unwrap().versioned_name()),
                meaning
            );
        }
    }

    #[test]
    fn says_what_is_wrong() {
        assert!(parse("rv32gc").starts_with("`rv32gc` is not 64-bit RISC-V"));
        assert!(parse("rv64imac").starts_with("`rv64imac` lacks the `f` extension"));
        assert!(parse("rv64gc_zab").starts_with("unknown extension `zab`"));
        assert!(parse("rv64gcv0p7").starts_with("`v0p7` is not compatible with `v1p0`"));
        assert!(parse("rv64gc_zvl100b").starts_with("unknown extension `zvl100b`"));
        assert!(parse("rv64gcé").starts_with("unknown extension `é`"));
        assert!(parse("rv64gc_").starts_with("`rv64gc_` has no extension"));
        assert!(parse("rv64gc_zdinx").starts_with("no machine has both `f` and `zfinx`"));
    }
}
