//! What a token is to the parser. The preprocessor knows no keywords, so they are told from names here.

use crate::options::{LanguageOptions, Standard};
use crate::token::TokenKind;

/// Defines [`Lexeme`] from the spellings of each keyword and punctuator. The first is the usual one.
macro_rules! lexemes {
    ($($variant:ident = $text:literal $(| $other:literal)*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Lexeme {
            Identifier,
            Number,
            Character,
            String,
            /// What has no place in C's grammar, such as `#` or `@`.
            Stray,
            End,
            $($variant,)*
        }

        impl Lexeme {
            fn spelt(text: &str) -> Option<Self> {
                match text {
                    $($text $(| $other)* => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// How a message names it.
            pub(super) fn description(self) -> &'static str {
                match self {
                    Self::Identifier => "a name",
                    Self::Number => "a number",
                    Self::Character | Self::Stray => "a character",
                    Self::String => "a string",
                    Self::End => "the end of the file",
                    $(Self::$variant => concat!("`", $text, "`"),)*
                }
            }
        }
    };
}

lexemes! {
    OpenParen = "(", CloseParen = ")", OpenBracket = "[", CloseBracket = "]",
    OpenBrace = "{", CloseBrace = "}",
    Dot = ".", Arrow = "->", Ellipsis = "...", Comma = ",", Colon = ":", Semicolon = ";",
    Question = "?", Bang = "!", Tilde = "~", PlusPlus = "++", MinusMinus = "--",
    Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%",
    Ampersand = "&", Bar = "|", Caret = "^", ShiftLeft = "<<", ShiftRight = ">>",
    Less = "<", LessEqual = "<=", Greater = ">", GreaterEqual = ">=", Equal = "==", NotEqual = "!=",
    AndAnd = "&&", OrOr = "||",
    Assign = "=", PlusAssign = "+=", MinusAssign = "-=", StarAssign = "*=", SlashAssign = "/=",
    PercentAssign = "%=", AmpersandAssign = "&=", BarAssign = "|=", CaretAssign = "^=",
    ShiftLeftAssign = "<<=", ShiftRightAssign = ">>=",

    Break = "break", Case = "case", Continue = "continue", Default = "default", Do = "do",
    Else = "else", For = "for", Goto = "goto", If = "if", Return = "return", Switch = "switch",
    While = "while",

    Auto = "auto", Extern = "extern", Register = "register", Static = "static", Typedef = "typedef",
    ThreadLocal = "_Thread_local" | "__thread",
    Inline = "inline" | "__inline" | "__inline__",
    Noreturn = "_Noreturn",
    Const = "const" | "__const" | "__const__",
    Volatile = "volatile" | "__volatile" | "__volatile__",
    Restrict = "restrict" | "__restrict" | "__restrict__",
    Atomic = "_Atomic",

    Void = "void", Bool = "_Bool", Char = "char", Short = "short", Int = "int", Long = "long",
    Int128 = "__int128",
    Signed = "signed" | "__signed" | "__signed__",
    Unsigned = "unsigned",
    Float = "float", Double = "double",
    Complex = "_Complex" | "__complex__" | "_Imaginary" | "__real__" | "__imag__",
    Struct = "struct", Union = "union", Enum = "enum",
    Typeof = "typeof" | "__typeof" | "__typeof__",
    AutoType = "__auto_type",

    Alignas = "_Alignas",
    Alignof = "_Alignof" | "__alignof" | "__alignof__",
    Sizeof = "sizeof", Generic = "_Generic", StaticAssert = "_Static_assert",
    Asm = "asm" | "__asm" | "__asm__",
    Attribute = "__attribute__" | "__attribute",
    Extension = "__extension__", Label = "__label__",
    Offsetof = "__builtin_offsetof", VaArg = "__builtin_va_arg",
    TypesCompatible = "__builtin_types_compatible_p",
}

impl Lexeme {
    pub(super) fn of(kind: TokenKind, text: &str, options: &LanguageOptions) -> Self {
        match kind {
            TokenKind::Identifier => {
                let is_c89 = options.standard == Standard::C89;
                let is_free = match text {
                    "asm" | "typeof" => options.iso_keywords,
                    "inline" => options.iso_keywords && is_c89,
                    "restrict" => is_c89,
                    _ => false,
                };
                (Self::spelt(text).filter(|_| !is_free)).unwrap_or(Self::Identifier)
            }
            TokenKind::Punctuator => Self::spelt(text).unwrap_or(Self::Stray),
            TokenKind::Number => Self::Number,
            TokenKind::Character => Self::Character,
            TokenKind::String => Self::String,
            TokenKind::Stray | TokenKind::Pragma => Self::Stray,
            TokenKind::End => Self::End,
        }
    }
}
