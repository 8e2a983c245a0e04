//! What the graders of compiler courses expect of a program named `compiler`.
//!
//! A course is one row of [`COURSES`], and nothing else in the compiler knows any by name.

use sysyc_backend_riscv::Isa;
use sysyc_frontend::{Code, Diagnostic, Library, Severity, Source};

/// The target of the courses that grade on 32 bits.
const RV32: &str = "rv32im";

pub(crate) static COURSES: [Course; 3] = [
    Course {
        name: "zju",
        university: "Zhejiang University",
        target: RV32,
        library: Library::ReadWrite,
        flags: &[
            ("--ir", Flag::Private),
            ("--venus", Flag::Means(&["--venus"])),
        ],
        form: Form::Operands,
        statuses: &[
            (
                1,
                &[
                    Code::Syntax,
                    Code::Character,
                    Code::Unclosed,
                    Code::Literal,
                    Code::Extended,
                    Code::Foreign,
                    Code::NotAssignable,
                    Code::Product,
                ],
            ),
            (10, &[Code::Undefined, Code::MissingBody]),
            (11, &[Code::Redefined, Code::Prototype]),
            (9, &[Code::NotFunction]),
            (13, &[Code::ArgumentCount]),
            (6, &[Code::NotArray]),
            (8, &[Code::Subscript]),
            (5, &[Code::Operand]),
            (2, &[Code::AssignedArray]),
            (12, &[Code::MissingBraces]),
            (3, &[Code::TooManyInitialisers, Code::MisfitBraces]),
            (
                4,
                &[Code::ValueType, Code::ArgumentType, Code::AssignedConstant],
            ),
            (7, &[Code::Return]),
        ],
    },
    Course {
        name: "pku",
        university: "Peking University",
        target: RV32,
        library: Library::Contest,
        flags: &[
            ("-koopa", Flag::Private),
            ("-riscv", Flag::Means(&["-S"])),
            ("-perf", Flag::Means(&["-S", "-O2"])),
        ],
        form: Form::Flags(&["-riscv", "{source}", "-o", "{output}"]),
        statuses: &[],
    },
    Course {
        name: "nku",
        university: "Nankai University",
        target: "rv64gc",
        library: Library::Contest,
        flags: &[
            ("-lexer", Flag::Private),
            ("-parser", Flag::Private),
            ("-llvm", Flag::Means(&["--emit=llvm"])),
        ],
        form: Form::Flags(&["{source}", "-S", "-o", "{output}", "-O1"]),
        statuses: &[],
    },
];

#[derive(Debug)]
pub(crate) struct Course {
    /// What `--course` calls it.
    pub(crate) name: &'static str,
    pub(crate) university: &'static str,
    /// An ISA string, which `-march` overrides.
    target: &'static str,
    pub(crate) library: Library,
    /// The grader's own flags. Any other word is one of our command line.
    pub(crate) flags: &'static [(&'static str, Flag)],
    pub(crate) form: Form,
    /// The exit status for each kind of error, in order of precedence. The first row is for errors
    /// of syntax, which the course's compilers find before any other.
    statuses: &'static [(u8, &'static [Code])],
}

#[derive(Debug)]
pub(crate) enum Flag {
    /// It stands for these words of our command line.
    Means(&'static [&'static str]),
    /// It asks for a format that only this course has.
    Private,
}

/// How the grader names the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `IN OUT` compiles and `IN` only checks, so a case that states nothing must only be accepted.
    Operands,
    /// With these words, in the notation of `--compiler`.
    Flags(&'static [&'static str]),
}

impl Form {
    /// What follows a compiler's name to make it write assembly.
    pub(crate) fn compiling(self) -> &'static [&'static str] {
        match self {
            Self::Operands => &["{source}", "{output}"],
            Self::Flags(words) => words,
        }
    }

    /// The same, to make it accept or refuse a program.
    pub(crate) fn checking(self) -> &'static [&'static str] {
        match self {
            Self::Operands => &["{source}"],
            Self::Flags(words) => words,
        }
    }
}

impl Course {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        COURSES.iter().find(|it| it.name == name)
    }

    pub(crate) fn isa(&self) -> Isa {
        self.target
            .parse()
            .expect("the target of a course is an ISA")
    }

    /// The status for a program with these diagnostics, in the order of the source, if the course has one.
    ///
    /// An error of syntax decides wherever it stands. Otherwise the first faulty line does, and among
    /// its errors the one that takes precedence.
    pub(crate) fn status(&self, source: &Source, diagnostics: &[Diagnostic]) -> Option<u8> {
        let errors = diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Error);
        let ranked = errors.filter_map(|error| {
            let code = error.code?;
            let rank = self
                .statuses
                .iter()
                .position(|(_, codes)| codes.contains(&code))?;
            Some((rank > 0, source.line_index(error.span()?.start), rank))
        });
        ranked.min().map(|(_, _, rank)| self.statuses[rank].0)
    }
}
