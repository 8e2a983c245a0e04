//! What the command line tells the preprocessor.

use std::path::PathBuf;

/// The choices for preprocessing one unit. The default is GNU C17 with only the built-in headers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where headers are looked for.
    pub search: SearchPath,
    /// `-D` and `-U`, which are obeyed in this order after the predefined macros.
    pub macros: Vec<MacroOption>,
    /// `-include`: files that are read before the first line.
    pub includes: Vec<PathBuf>,
    /// `-std=`.
    pub standard: Standard,
    /// `-trigraphs`. A strict [`Standard`] has them in any case.
    pub trigraphs: bool,
    /// `-ffreestanding`: the built-in headers do not pass on to those of a C library.
    pub is_freestanding: bool,
    /// Whether the text is the output of a preprocessor, so that no macro is predefined.
    pub is_preprocessed: bool,
    /// What `__DATE__` and `__TIME__` tell, in seconds since 1970 began in UTC.
    pub time: u64,
}

/// The folders of headers, in the order in which they are searched.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SearchPath {
    /// `-iquote`: only for `#include "..."`, after the folder of the including file.
    pub quoted: Vec<PathBuf>,
    /// `-I`.
    pub user: Vec<PathBuf>,
    /// `-isystem`. These and all that follow hold system headers.
    pub system: Vec<PathBuf>,
    /// `-nostdinc`: whether to leave out the built-in headers, which would come here.
    pub omits_built_in: bool,
    /// Those of the C library, and then `-idirafter`.
    pub library: Vec<PathBuf>,
}

/// A macro on the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// `NAME`, `NAME=TEXT` or `NAME(PARAMETERS)=TEXT`.
    Define(String),
    /// `NAME`.
    Undefine(String),
}

/// A dialect of C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standard {
    /// The edition.
    pub version: Version,
    /// Whether it is `c17` and not `gnu17`: no name outside the reserved ones is predefined.
    pub is_strict: bool,
}

/// An edition of the C standard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Version {
    /// ANSI C, also called C90.
    C89,
    /// ISO/IEC 9899:1999.
    C99,
    /// ISO/IEC 9899:2011.
    C11,
    /// ISO/IEC 9899:2018.
    #[default]
    C17,
}

impl Options {
    pub(super) fn has_trigraphs(&self) -> bool {
        !self.is_preprocessed && (self.trigraphs || self.standard.is_strict)
    }
}
