//! The choices of a command line that change what a program means.

/// An edition of the C standard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Standard {
    /// C89, in which `restrict` is no keyword and `inline` has GNU C's old meaning.
    C89,
    /// C99.
    C99,
    /// C11.
    C11,
    /// C17.
    #[default]
    C17,
}

/// Which dialect of C is compiled. The default is gcc's: `-std=gnu17` for RISC-V Linux.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LanguageOptions {
    /// The edition.
    pub standard: Standard,
    /// Whether `asm` and `typeof` are ordinary names, and so are those that only other standards give to
    /// the library, as with `-std=c17` but not `-std=gnu17`.
    pub iso_keywords: bool,
    /// Whether plain `char` is signed: `-fsigned-char`.
    pub signed_char: bool,
    /// Whether several files may hold a tentative definition of one variable: `-fcommon`.
    pub common_symbols: bool,
    /// Whether `inline` has the meaning that it had in GNU C before C99: `-fgnu89-inline`.
    pub gnu89_inline: bool,
    /// Whether definitions are hidden from other shared objects: `-fvisibility=hidden`.
    pub hidden_visibility: bool,
    /// Whether the names of the C library may mean something else: `-fno-builtin`.
    pub no_builtins: bool,
}
