//! The choices that change which programs are SysY.

/// How much of C a program may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// SysY2022, with tensors.
    #[default]
    Strict,
    /// Also `for`, `do`, `switch`, `++`, `--`, assignments as expressions, bit operators, `?:`, casts,
    /// character literals, `static` and prototypes.
    Extended,
}

/// The functions that need no declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Library {
    /// The contest's thirteen, from `getint` to `stoptime`.
    #[default]
    Contest,
    /// `int read()` and `void write(int)`, with the contest's `getint`, `putint` and `putch`.
    ReadWrite,
}

/// How SysY is read. The default is as the contest has it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The grammar.
    pub dialect: Dialect,
    /// The runtime.
    pub library: Library,
}

impl Options {
    pub(crate) fn is_extended(self) -> bool {
        self.dialect == Dialect::Extended
    }
}
