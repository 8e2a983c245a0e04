//! The functions that a SysY program can call without a declaration.

use crate::options::Library;
use crate::syntax::ast::Scalar::{self, Float, Int};

#[derive(Debug)]
pub(crate) struct RuntimeFunction {
    /// What a program calls it.
    pub(crate) name: &'static str,
    /// What the linker calls it.
    pub(crate) symbol: &'static str,
    pub(crate) params: &'static [RuntimeParam],
    pub(crate) result: Option<Scalar>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RuntimeParam {
    Number(Scalar),
    /// An array of any rank, which is read.
    ArrayIn(Scalar),
    /// An array of any rank, which is written.
    ArrayOut(Scalar),
    /// A string literal, after which any numbers may follow.
    Format,
    /// The line of the call, which the compiler supplies.
    Line,
}

use RuntimeParam::{ArrayIn, ArrayOut, Format, Line, Number};

impl Library {
    pub(crate) fn functions(self) -> &'static [RuntimeFunction] {
        match self {
            Self::Contest => &CONTEST,
            Self::ReadWrite => &READ_WRITE,
        }
    }
}

const GETINT: RuntimeFunction = function("getint", &[], Some(Int));
const PUTINT: RuntimeFunction = function("putint", &[Number(Int)], None);
const PUTCH: RuntimeFunction = function("putch", &[Number(Int)], None);

static READ_WRITE: [RuntimeFunction; 5] = [
    function("read", &[], Some(Int)),
    function("write", &[Number(Int)], None),
    GETINT,
    PUTINT,
    PUTCH,
];

static CONTEST: [RuntimeFunction; 13] = [
    GETINT,
    function("getch", &[], Some(Int)),
    function("getfloat", &[], Some(Float)),
    function("getarray", &[ArrayOut(Int)], Some(Int)),
    function("getfarray", &[ArrayOut(Float)], Some(Int)),
    PUTINT,
    PUTCH,
    function("putfloat", &[Number(Float)], None),
    function("putarray", &[Number(Int), ArrayIn(Int)], None),
    function("putfarray", &[Number(Int), ArrayIn(Float)], None),
    function("putf", &[Format], None),
    RuntimeFunction {
        symbol: "_sysy_starttime",
        ..function("starttime", &[Line], None)
    },
    RuntimeFunction {
        symbol: "_sysy_stoptime",
        ..function("stoptime", &[Line], None)
    },
];

const fn function(
    name: &'static str,
    params: &'static [RuntimeParam],
    result: Option<Scalar>,
) -> RuntimeFunction {
    RuntimeFunction {
        name,
        symbol: name,
        params,
        result,
    }
}
