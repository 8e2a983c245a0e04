//! What the functions of the C library do to the program's memory.
//!
//! A function is known by its name for the linker, if it is declared with its true type. Whatever may
//! set `errno` touches the library's own state. One that returns an argument hands that address on, and
//! so does `printf`, as `scanf` can read a `%p` back. A stream may run the program's code and use its buffer.

use sysyc_middle::ir::Promise::{
    self, Allocates, Frees, Fresh, NoCallback, NoCapture, NoEffect, OnlyArguments, OwnState,
};

use super::library::is_mathematical;
use crate::check::Checker;
use crate::typed::{Conduct, SymbolId};
use crate::types::Type;

fn conduct(name: &str) -> Option<Conduct> {
    let reads = |promises: &'static [Promise]| Conduct {
        promises,
        is_read_only: true,
    };
    let writes = |promises: &'static [Promise]| Conduct {
        promises,
        is_read_only: false,
    };
    Some(match name {
        "bcmp" | "memcmp" | "strcmp" | "strcspn" | "strlen" | "strncmp" | "strnlen" | "strspn" => {
            reads(&[NoEffect, OnlyArguments, NoCapture])
        }
        "memchr" | "strchr" | "strpbrk" | "strrchr" | "strstr" => reads(&[NoEffect, OnlyArguments]),
        // These read the locale.
        "isalpha" | "isdigit" | "isspace" | "tolower" | "toupper" | "strcasecmp"
        | "strncasecmp" => reads(&[NoEffect, OwnState, NoCallback, NoCapture]),
        "mempcpy" | "stpcpy" | "stpncpy" | "strcat" | "strcpy" | "strncat" | "strncpy" => {
            writes(&[OnlyArguments])
        }
        "bzero" => writes(&[OnlyArguments, NoCapture]),
        "malloc" => reads(&[Fresh, Allocates, OwnState, NoCallback, NoCapture]),
        "free" => writes(&[Frees, OwnState, NoCallback, NoCapture]),
        "aligned_alloc" | "calloc" | "strdup" | "strndup" => {
            reads(&[Fresh, OwnState, NoCallback, NoCapture])
        }
        // Its result is not fresh, for programs go on with the old address when the block has not moved.
        "realloc" => writes(&[OwnState, NoCallback]),
        "atoi" | "atol" => reads(&[OwnState, NoCallback, NoCapture]),
        "sscanf" | "__isoc99_sscanf" => writes(&[OwnState, NoCallback, NoCapture]),
        "puts" => reads(&[NoCapture]),
        "scanf" | "__isoc99_scanf" => writes(&[NoCapture]),
        // It sets `signgam`, which the program may define.
        _ if name.starts_with("lgamma") => return None,
        _ if is_mathematical(name) => writes(&[OwnState, NoCallback, NoCapture]),
        _ => return None,
    })
}

impl Checker<'_, '_> {
    /// What is guaranteed of `id`, which is nothing unless it is a function of the library.
    pub(in crate::check) fn library_conduct(&mut self, id: SymbolId) -> Conduct {
        let symbol = &self.symbols[id];
        let is_the_librarys =
            |_: &Conduct| symbol.is_public && self.is_reserved_for_library(&symbol.name);
        let Some(conduct) = conduct(&symbol.name).filter(is_the_librarys) else {
            return Conduct::default();
        };
        let (name, declared) = (symbol.name.clone(), symbol.ty);
        match self
            .library_type(&name)
            .is_some_and(|it| self.is_called_alike(it, declared))
        {
            true => conduct,
            false => Conduct::default(),
        }
    }

    /// Whether two functions differ at most in what their parameters point to.
    fn is_called_alike(&mut self, known: Type, declared: Type) -> bool {
        let [Some(known), Some(declared)] =
            [known, declared].map(|it| self.types.function(it).cloned())
        else {
            return false;
        };
        self.types.compatible(known.result, declared.result)
            && declared.has_prototype
            && known.is_variadic == declared.is_variadic
            && known.parameters.len() == declared.parameters.len()
            && known
                .parameters
                .iter()
                .zip(&declared.parameters)
                .all(|(&a, &b)| {
                    (self.types.is_pointer(a) && self.types.is_pointer(b))
                        || self.types.compatible(a, b)
                })
    }
}
