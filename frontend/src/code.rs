//! The kinds of diagnostics, for those who cannot go by a message's words: graders, editors and `--explain`.
//!
//! One table gives each kind its name, such as `E0201`. A name keeps its meaning in every release and
//! is never used again. Those of errors start with `E`, and those of warnings with `W`.

use std::fmt;

macro_rules! codes {
    ($($name:literal $kind:ident $summary:literal,)*) => {
        /// A kind of error or warning. `Display` gives its stable name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`: ", $summary, ".")] $kind,)*
        }

        impl Code {
            /// Every code, in the order of their names.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// Its stable name, such as `E0201`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }

            /// What it stands for, in a few words.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$kind => $summary,)*
                }
            }
        }
    };
}

codes! {
    "E0101" Syntax "the text does not follow the grammar",
    "E0102" Character "a character is not part of the language",
    "E0103" Unclosed "a string, a comment or a brace is never closed",
    "E0104" Literal "a literal is malformed",
    "E0105" Extended "a feature needs the extended dialect",
    "E0106" Foreign "a feature of C is in no dialect of SysY",
    "E0107" Pedantic "the program goes beyond the specification",
    "E0108" NotAssignable "what is assigned to is no variable or element",
    "E0109" Limit "the program passes a limit",
    "E0201" Undefined "a name is not defined",
    "E0202" Redefined "a name is defined twice",
    "E0203" Main "there is no proper `main`",
    "E0204" Prototype "a prototype does not fit its function",
    "E0205" MissingBody "a function is called but never defined",
    "E0301" Operand "an operand has the wrong type",
    "E0302" ValueType "an assignment or an initialiser has the wrong type",
    "E0303" AssignedArray "a whole array is assigned to",
    "E0304" AssignedConstant "a constant is assigned to",
    "E0305" NotArray "what has a subscript is no array",
    "E0306" Subscript "a subscript is no integer",
    "E0307" NotFunction "what is called is no function",
    "E0308" ArgumentCount "a call has the wrong number of arguments",
    "E0309" ArgumentType "an argument has the wrong type",
    "E0310" Return "a `return` does not fit its function",
    "E0401" NotConstant "an expression must be constant",
    "E0402" Dimension "a dimension is missing or no positive integer",
    "E0403" MissingValue "a constant has no value",
    "E0404" MissingBraces "an array is initialised without braces",
    "E0405" TooManyInitialisers "there are too many initialisers",
    "E0406" MisfitBraces "braces stand where one number belongs",
    "E0501" StrayJump "`break` or `continue` has nothing to leave",
    "E0502" Label "a label of a `switch` is misplaced or repeated",
    "E0601" Shape "the shapes of tensors do not agree",
    "E0602" UnknownShape "the shape of a tensor is unknown",
    "E0603" Product "`@` is not given two matrices",
    "E0701" Preprocessor "the preprocessor refuses the text",
    "E0702" CSyntax "the text does not follow the grammar of C",
    "E0703" CMeaning "a program in C breaks a rule of names or types",
    "E0711" CoolSyntax "the text does not follow the grammar of Cool",
    "E0712" CoolMeaning "a program in Cool breaks a rule of names or types",
    "E0721" Ir "IR text is malformed",
    "E0801" Request "the command cannot be carried out",
    "E0802" Stopped "a running program is stopped",
    "W0001" MissingReturn "a function can end without `return`",
    "W0002" Uninitialised "a variable is read before it has a value",
    "W0003" OutOfRange "a constant subscript is out of range",
    "W0004" DivisionByZero "an `int` is divided by zero",
    "W0005" DoubleSign "`++` or `--` is read as two signs",
    "W0006" ConstantPassed "a constant array goes to a function that assigns to it",
    "W0701" PreprocessorDoubt "the preprocessor doubts the text",
    "W0702" CDoubt "a program in C is doubtful",
    "W0801" RequestDoubt "the command may not do what was meant",
}

impl Code {
    pub(crate) fn is_warning(self) -> bool {
        self.name().starts_with('W')
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
