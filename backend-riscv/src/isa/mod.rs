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
    /// Whether registers and addresses have 32 bits. Such a machine may lack the next two, and none of its
    /// `zba`, `zbb` and `v` is used.
    rv32: bool,
    f: bool,
    d: bool,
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
            rv32: false,
            f: true,
            d: true,
        }
    }
}

impl Isa {
    /// The bits of a register and of an address: 64 or 32.
    pub fn xlen(self) -> u32 {
        if self.rv32 { 32 } else { 64 }
    }

    /// The calling convention, as `-mabi` names it. Floats are passed in the widest registers that there are.
    pub fn abi(self) -> &'static str {
        match (self.rv32, self.d, self.f) {
            (false, ..) => "lp64d",
            (true, true, _) => "ilp32d",
            (true, _, true) => "ilp32f",
            (true, ..) => "ilp32",
        }
    }

    pub(crate) fn is_rv32(self) -> bool {
        self.rv32
    }

    pub(crate) fn word_bytes(self) -> u64 {
        (self.xlen() / 8).into()
    }

    /// The bytes of a float register, which are 0 if there is none.
    pub(crate) fn float_bytes(self) -> u64 {
        4 * (u64::from(self.f) + u64::from(self.d))
    }

    /// The bytes of the shortest instruction, which divide the address of every one.
    pub(crate) fn instruction_alignment(self) -> u64 {
        if self.c { 2 } else { 4 }
    }

    /// The name with every version, as an object holds it.
    pub(crate) fn versioned_name(self) -> String {
        let parts = [
            (self.rv32, "rv32"),
            (!self.rv32, "rv64"),
            (true, "i2p0_m2p0"),
            (self.a, "_a2p0"),
            (self.f, "_f2p0"),
            (self.d, "_d2p0"),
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
                "{what}; expected an ISA such as `rv64gc`, `rv64gcv_zba_zbb` or `rv32im`, or a profile such as `rva22u64`"
            ))
        };
        let found = naming::extensions(text).map_err(fault)?;
        let rv32 = naming::is_rv32(text);
        let required = if rv32 { &REQUIRED[..2] } else { &REQUIRED[..] };
        if let Some(missing) = required.iter().find(|&&it| !found.contains(it)) {
            return Err(fault(format!("`{text}` lacks the `{missing}` extension")));
        }
        let [zba, zbb, v] = ["zba", "zbb", "v"].map(|it| !rv32 && found.contains(it));
        let [c, a, f, d] = ["c", "a", "f", "d"].map(|it| found.contains(it));
        Ok(Isa {
            zba,
            zbb,
            v,
            c,
            a,
            rv32,
            f,
            d,
        })
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = [(true, "im"), (self.a, "a"), (self.f, "f"), (self.d, "d")];
        let base: String = letters.iter().filter(|it| it.0).map(|it| it.1).collect();
        let (base, xlen) = (base.replace("imafd", "g"), self.xlen());
        let c = if self.c { "c" } else { "" };
        let v = if self.v { "v" } else { "" };
        let zba = if self.zba { "_zba" } else { "" };
        let zbb = if self.zbb { "_zbb" } else { "" };
        write!(out, "rv{xlen}{base}{c}{v}{zba}{zbb}")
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
        assert!(parse("rv128gc").starts_with("`rv128gc` is neither RV64 nor RV32"));
        assert!(parse("rv32i").starts_with("`rv32i` lacks the `m` extension"));
        assert!(parse("rv64imac").starts_with("`rv64imac` lacks the `f` extension"));
        assert!(parse("rv64gc_zab").starts_with("unknown extension `zab`"));
        assert!(parse("rv64gcv0p7").starts_with("`v0p7` is not compatible with `v1p0`"));
        assert!(parse("rv64gc_zvl100b").starts_with("unknown extension `zvl100b`"));
        assert!(parse("rv64gcé").starts_with("unknown extension `é`"));
        assert!(parse("rv64gc_").starts_with("`rv64gc_` has no extension"));
        assert!(parse("rv64gc_zdinx").starts_with("no machine has both `f` and `zfinx`"));
    }
}
