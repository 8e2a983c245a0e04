//! The functions of the C library that the compiler knows.
//!
//! Each can be called as `__builtin_NAME`, and has its true type when it is called without a
//! declaration. A few are expanded in place.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sysyc_middle::ir::Intrinsic;

use super::{Builtin, floating};
use crate::Standard;
use crate::check::{Checked, Checker};
use crate::typed::*;
use crate::types::{Float, FunctionType, Integer, Qualifiers, Type};

/// A `memcmp` of up to this many bytes is quicker in place than as a call.
const MAX_COMPARED_BYTES: i128 = 8;

/// Types and the names that have them. A type is a letter for the result and one for each parameter,
/// as [`Checker::lettered_type`] reads them, and a final `.` for `...`.
const FUNCTIONS: [(&str, &str); 45] = [
    ("v", "abort"),
    ("vi", "exit _exit _Exit"),
    ("vp", "free"),
    ("vpz", "bzero"),
    ("vpp", "__clear_cache"),
    ("pz", "malloc alloca"),
    ("pzz", "calloc aligned_alloc"),
    ("ppz", "realloc"),
    ("ppPz", "memcpy memmove mempcpy"),
    ("ppiz", "memset"),
    ("pPiz", "memchr"),
    ("iPPz", "memcmp bcmp"),
    ("zS", "strlen"),
    ("zSz", "strnlen"),
    ("zSS", "strspn strcspn"),
    ("iSS", "strcmp strcasecmp"),
    ("iSSz", "strncmp strncasecmp"),
    ("ssS", "strcpy stpcpy strcat"),
    (
        "ssSz",
        "strncpy stpncpy strncat __strcpy_chk __stpcpy_chk __strcat_chk",
    ),
    ("sS", "strdup"),
    ("sSz", "strndup"),
    ("sSi", "strchr strrchr"),
    ("sSS", "strstr strpbrk"),
    ("ii", "abs putchar tolower toupper isalpha isdigit isspace"),
    ("ll", "labs"),
    ("LL", "llabs"),
    ("iS", "puts atoi"),
    ("lS", "atol"),
    ("iS.", "printf scanf __isoc99_scanf"),
    ("iSS.", "sscanf __isoc99_sscanf"),
    ("isS.", "sprintf"),
    ("ipS.", "fprintf"),
    ("iszS.", "snprintf"),
    ("iSp", "vprintf fputs"),
    ("isSp", "vsprintf"),
    ("ipSp", "vfprintf"),
    ("iszSp", "vsnprintf"),
    ("zPzzp", "fwrite"),
    ("ppPzz", "__memcpy_chk __memmove_chk __mempcpy_chk"),
    ("ppizz", "__memset_chk"),
    ("ssSzz", "__strncpy_chk __stpncpy_chk __strncat_chk"),
    ("isizS.", "__sprintf_chk"),
    ("iszizS.", "__snprintf_chk"),
    ("isizSp", "__vsprintf_chk"),
    ("iszizSp", "__vsnprintf_chk"),
];

/// The same for those that also end in `f` and `l`. The letter `r` is their floating type.
const MATHEMATICS: [(&str, &str); 8] = [
    (
        "rr",
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma \
        log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc",
    ),
    (
        "rrr",
        "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder",
    ),
    ("rrrr", "fma"),
    ("rri", "ldexp scalbn"),
    ("rrp", "frexp modf"),
    ("ir", "ilogb"),
    ("lr", "lrint lround"),
    ("Lr", "llrint llround"),
];

/// Those that C89 has.
const FIRST_MATHEMATICS: &str = "acos asin atan atan2 ceil cos cosh exp fabs floor fmod frexp ldexp log log10 modf pow sin sinh sqrt tan tanh";

fn letters(name: &str) -> Option<(&'static str, Float)> {
    // Every function that the headers declare is looked up.
    type Index = LazyLock<FxHashMap<&'static str, &'static str>>;
    static BY_NAME: [Index; 2] = [
        Index::new(|| index(&FUNCTIONS)),
        Index::new(|| index(&MATHEMATICS)),
    ];
    fn index(table: &[(&'static str, &'static str)]) -> FxHashMap<&'static str, &'static str> {
        let rows = table
            .iter()
            .map(|&(letters, names)| names.split(' ').map(move |it| (it, letters)));
        rows.flatten().collect()
    }
    let [functions, mathematics] = &BY_NAME;
    let find = |table: &Index, name: &str| table.get(name).copied();
    let suffixes = [
        ("", Float::Double),
        ("f", Float::Single),
        ("l", Float::Quad),
    ];
    find(functions, name)
        .map(|it| (it, Float::Double))
        .or_else(|| {
            (suffixes.into_iter()).find_map(|(suffix, format)| {
                Some((find(mathematics, name.strip_suffix(suffix)?)?, format))
            })
        })
}

/// Whether `name` is a function of `math.h`, for any floating type.
pub(super) fn is_mathematical(name: &str) -> bool {
    letters(name).is_some_and(|(letters, _)| letters.contains('r'))
}

pub(super) fn is_known(name: &str) -> bool {
    letters(name).is_some()
}

impl Checker<'_, '_> {
    /// Whether a program cannot have a function of its own by this name, which is one of those above.
    pub(in crate::check) fn is_reserved_for_library(&self, name: &str) -> bool {
        let is_in_standard = || match name {
            "alloca" | "bcmp" | "bzero" | "stpcpy" | "stpncpy" => false,
            "aligned_alloc" => self.options.standard >= Standard::C11,
            "llabs" | "snprintf" | "vsnprintf" => self.options.standard >= Standard::C99,
            _ if is_mathematical(name) => {
                self.options.standard >= Standard::C99
                    || FIRST_MATHEMATICS.split(' ').any(|it| it == name)
            }
            _ => true,
        };
        !self.options.no_builtins && (!self.options.iso_keywords || is_in_standard())
    }

    pub(in crate::check) fn library_type(&mut self, name: &str) -> Option<Type> {
        let (letters, format) = letters(name)?;
        let fixed = letters.trim_end_matches('.').chars();
        let mut parameters: Vec<Type> = fixed.map(|it| self.lettered_type(it, format)).collect();
        let result = parameters.remove(0);
        let is_variadic = letters.ends_with('.');
        Some(self.types.function_of(FunctionType {
            result,
            parameters,
            is_variadic,
            has_prototype: true,
        }))
    }

    fn lettered_type(&mut self, letter: char, format: Float) -> Type {
        match letter {
            'v' => Type::VOID,
            'i' => Type::INT,
            'l' => Type::LONG,
            'L' => Type::integer(Integer::LongLong),
            'z' => Type::SIZE,
            'r' => Type::float(format),
            'p' => Type::ADDRESS,
            'P' => self
                .types
                .pointer_to(Type::VOID.qualified(Qualifiers::CONST)),
            's' => self.types.pointer_to(Type::CHAR),
            'S' => self
                .types
                .pointer_to(Type::CHAR.qualified(Qualifiers::CONST)),
            _ => unreachable!("`{letter}` is no type"),
        }
    }

    /// The library's function, whatever the program means by that name.
    pub(in crate::check) fn library_function(&mut self, name: &str) -> Option<SymbolId> {
        if let Some(&id) = self.library.get(name) {
            return Some(id);
        }
        let ty = self.library_type(name)?;
        let id = self.add_symbol(name, ty);
        self.symbols[id].is_public = true;
        self.symbols[id].properties.never_returns =
            matches!(name, "abort" | "exit" | "_exit" | "_Exit");
        self.library.insert(name.to_owned(), id);
        Some(id)
    }

    /// A pointer to the library's function.
    pub(super) fn library_callee(&mut self, name: &str) -> Option<ExprId> {
        let function = self.library_function(name)?;
        let function = self.symbol(function);
        Some(self.address(function))
    }

    /// What stands for a call of `id`, if that is a function of the library with a simple meaning.
    pub(in crate::check) fn expand_library_call(
        &mut self,
        id: SymbolId,
        arguments: &[ExprId],
    ) -> Option<Checked<ExprId>> {
        const EXPANDED: [&str; 14] = [
            "memcpy",
            "memmove",
            "memset",
            "memcmp",
            "strlen",
            "alloca",
            "abs",
            "labs",
            "llabs",
            "fabs",
            "fabsf",
            "fabsl",
            "copysign",
            "copysignf",
        ];
        let symbol = &self.symbols[id];
        let name = EXPANDED.into_iter().find(|&it| it == symbol.name)?;
        let is_the_librarys = self.library.get(name) == Some(&id)
            || (self.is_reserved_for_library(name)
                && symbol.is_public
                && self.histories[id].defined_at.is_none());
        let (declared, known) = (symbol.ty, self.library_type(name)?);
        // The intrinsics may become calls of these three, so these must not become the intrinsics.
        if !is_the_librarys || !declared.is(known) || EXPANDED[..3].contains(&self.body.name) {
            return None;
        }
        Some(match name {
            "memcpy" => self.block_operation(Intrinsic::CopyApart, arguments),
            "memmove" => self.block_operation(Intrinsic::Copy, arguments),
            "memset" => self.block_operation(Intrinsic::Fill, arguments),
            "memcmp" => {
                let bytes = self
                    .as_integer(arguments[2])
                    .filter(|it| (1..=MAX_COMPARED_BYTES).contains(it))?;
                self.compare_bytes(arguments[0], arguments[1], bytes)
            }
            "strlen" => {
                Ok(self.number(self.constant_string(arguments[0])?.len() as u64, Type::SIZE))
            }
            "alloca" => self.expand(Builtin::Alloca, arguments),
            "abs" | "labs" | "llabs" => self.with_bindings(|it| {
                let value = it.bind(arguments[0]);
                let negated = it.node(ExprKind::Negate(value), it.type_of(value));
                let is_negative = it.test(Relation::Less, value);
                Ok(it.select(is_negative, negated, value))
            }),
            _ => self.expand(Builtin::Floating(floating::lookup(name)?.0), arguments),
        })
    }

    fn block_operation(&mut self, intrinsic: Intrinsic, arguments: &[ExprId]) -> Checked<ExprId> {
        let addresses = if intrinsic == Intrinsic::Fill { 1 } else { 2 };
        let advice: Vec<ExprId> = arguments[..addresses]
            .iter()
            .map(|&it| self.number(self.expected_alignment(it), Type::INT))
            .collect();
        self.with_bindings(|it| {
            let target = it.bind(arguments[0]);
            let operands = [&[target, arguments[1], arguments[2]], &advice[..]].concat();
            let operation = it.node(ExprKind::Intrinsic(intrinsic, operands), Type::VOID);
            Ok(it.sequence(operation, target))
        })
    }

    /// The alignment of what `pointer` pointed to before any conversion. A cast may promise too much, and a member of
    /// a packed structure has less than its type.
    fn expected_alignment(&self, mut pointer: ExprId) -> u64 {
        while let ExprKind::Convert(inner) = self.exprs[pointer].kind {
            pointer = inner;
        }
        let of_type = |ty| self.types.size(ty).map_or(1, |_| self.types.alignment(ty));
        let mut alignment = self.types.pointee(self.type_of(pointer)).map_or(1, of_type);
        loop {
            pointer = match self.exprs[pointer].kind {
                ExprKind::Member(whole, offset, _) => {
                    alignment = alignment.min(of_type(self.type_of(whole)));
                    alignment = alignment.min(1 << offset.trailing_zeros().min(8));
                    whole
                }
                ExprKind::Address(inner)
                | ExprKind::Dereference(inner)
                | ExprKind::Convert(inner)
                | ExprKind::Offset(inner, ..) => inner,
                _ => return alignment,
            };
        }
    }

    /// The difference of the first two bytes that differ.
    fn compare_bytes(&mut self, left: ExprId, right: ExprId, bytes: i128) -> Checked<ExprId> {
        let byte = Type::integer(Integer::UnsignedChar);
        self.with_bindings(|it| {
            let starts = [left, right].map(|pointer| {
                let ty = it.types.pointer_to(byte);
                let start = it.convert(pointer, ty);
                it.bind(start)
            });
            let mut result = it.number(0, Type::INT);
            for offset in (0..bytes).rev() {
                let rest = result;
                result = it.with_bindings(|it| {
                    let [left, right] = starts.map(|start| {
                        let index = it.number(offset, Type::LONG);
                        let address = it.node(ExprKind::Offset(start, index, 1), it.type_of(start));
                        let place = it.object_at(address, byte);
                        let value = it.load(place);
                        it.promote(value)
                    });
                    let difference = it.binary(BinaryOp::Subtract, left, right);
                    let difference = it.bind(difference);
                    Ok(it.select(difference, difference, rest))
                })?;
            }
            Ok(result)
        })
    }

    /// The bytes before the first zero, if `pointer` points into a string literal.
    pub(super) fn constant_string(&self, pointer: ExprId) -> Option<&[u8]> {
        let address = self
            .static_address(pointer)
            .filter(|it| self.histories[it.symbol].is_string)?;
        let Definition::Data(image) = &self.symbols[address.symbol].definition else {
            return None;
        };
        let bytes = image
            .runs
            .first()?
            .1
            .get(usize::try_from(address.addend).ok()?..)?;
        Some(&bytes[..bytes.iter().position(|&it| it == 0)?])
    }
}
