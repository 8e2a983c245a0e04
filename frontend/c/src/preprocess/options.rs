//! What the command line tells the preprocessor.

use std::path::PathBuf;

use crate::options::LanguageOptions;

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
    /// The dialect, which the predefined macros describe.
    pub language: LanguageOptions,
    /// `-trigraphs`. ISO C, as opposed to GNU C, has them in any case.
    pub trigraphs: bool,
    /// `-ffreestanding`: the built-in headers do not pass on to those of a C library.
    pub is_freestanding: bool,
    /// Whether the text is the output of a preprocessor, so that no macro is predefined.
    pub is_preprocessed: bool,
    /// Whether the text is assembly, in which a `#` that starts no directive starts a comment.
    pub is_assembly: bool,
    /// What `__DATE__` and `__TIME__` tell, in seconds since 1970 began in UTC.
    pub time: u64,
    /// If the text is in another language than C, the header whose contents that language has built in.
    pub(super) guest_header: Option<&'static str>,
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

impl Options {
    /// For text in another language, which has none of C's headers and none of the macros that describe
    /// C and the machine. An `#include` of `header` is ignored.
    pub fn for_another_language(header: &'static str) -> Self {
        Self {
            search: SearchPath {
                omits_built_in: true,
                ..SearchPath::default()
            },
            guest_header: Some(header),
            ..Self::default()
        }
    }

    pub(super) fn has_trigraphs(&self) -> bool {
        !self.is_preprocessed && (self.trigraphs || self.language.iso_keywords)
    }
}
