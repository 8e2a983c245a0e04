//! Enums whose variants have a spelling in the text form, declared once for printer and parser.

/// Declares an enum together with `ALL`, `keyword`, `from_keyword` and `Display`.
macro_rules! keyword_enum {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $keyword:literal,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            /// Every variant.
            pub const ALL: &[$name] = &[$($name::$variant,)*];

            /// The spelling in IR text.
            pub fn keyword(self) -> &'static str {
                match self { $($name::$variant => $keyword,)* }
            }

            /// The variant that has this spelling.
            pub fn from_keyword(word: &str) -> Option<$name> {
                match word { $($keyword => Some($name::$variant),)* _ => None }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.keyword())
            }
        }
    };
}

pub(super) use keyword_enum;
