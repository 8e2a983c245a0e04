//! Random C types, and values of them.
//!
//! The convention has its hard cases among aggregates of up to two registers that hold floats, so
//! most aggregates are small and many members are floats.

use fastrand::Rng;

/// An integer type and its number of bits.
const INTEGERS: [(&str, u32); 11] = [
    ("_Bool", 1),
    ("char", 8),
    ("signed char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 64),
    ("unsigned long", 64),
    ("__int128", 128),
    ("unsigned __int128", 128),
];
const MAX_DEPTH: u32 = 2;

#[derive(Clone)]
pub(super) enum Type {
    /// The bits may be fewer than the type has, in a bit-field.
    Integer(&'static str, u32),
    Pointer,
    Float,
    Double,
    LongDouble,
    Array(Box<Type>, u32),
    /// Its name, and those of its members that hold a value: of a union, only one.
    Aggregate(String, Vec<(String, Type)>),
}

/// A scalar part of a value: the text that selects it, such as `.m1[2]`, and a constant for it.
pub(super) struct Leaf {
    pub(super) path: String,
    pub(super) constant: String,
}

/// Makes the types of one signature.
pub(super) struct Types {
    pub(super) rng: Rng,
    seed: u64,
    /// The name of each aggregate so far.
    pub(super) names: Vec<String>,
    pub(super) definitions: String,
}

impl Types {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            seed,
            names: Vec::new(),
            definitions: String::new(),
        }
    }

    /// A type for a parameter or a result.
    pub(super) fn any(&mut self) -> Type {
        match self.rng.bool() {
            true => self.aggregate(0),
            false => self.scalar(),
        }
    }

    pub(super) fn scalar(&mut self) -> Type {
        match self.rng.u8(..16) {
            0..4 => Type::Float,
            4..8 => Type::Double,
            8 => Type::LongDouble,
            9 => Type::Pointer,
            _ => {
                let (name, bits) = INTEGERS[self.rng.usize(..INTEGERS.len())];
                Type::Integer(name, bits)
            }
        }
    }

    fn aggregate(&mut self, depth: u32) -> Type {
        let is_union = self.rng.u8(..6) == 0;
        let counts = [1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 5, usize::from(is_union)];
        let (mut members, mut text) = (Vec::new(), String::new());
        for index in 0..counts[self.rng.usize(..counts.len())] {
            let name = format!("m{index}");
            let (declaration, ty) = self.member(&name, depth);
            if !is_union && self.rng.u8(..25) == 0 {
                text += &format!(" int : {};", [0, 0, 5][self.rng.usize(..3)]);
            }
            text += &format!(" {declaration};");
            members.push((name, ty));
        }
        if is_union {
            members = Vec::from_iter(self.rng.choice(members));
        }
        let attribute = match self.rng.u8(..24) {
            0 | 1 => " __attribute__((packed))",
            2 => " __attribute__((aligned(16)))",
            _ => "",
        };
        let keyword = if is_union { "union" } else { "struct" };
        let name = format!("{keyword} t{}_{}", self.seed, self.names.len());
        self.definitions += &format!("{name} {{{text} }}{attribute};\n");
        self.names.push(name.clone());
        Type::Aggregate(name, members)
    }

    /// The declaration of a member, and its type.
    fn member(&mut self, name: &str, depth: u32) -> (String, Type) {
        let ty = match depth < MAX_DEPTH && self.rng.u8(..6) == 0 {
            true => self.aggregate(depth + 1),
            false => self.scalar(),
        };
        let declaration = format!("{} {name}", ty.name());
        match (ty, self.rng.u8(..24)) {
            (Type::Integer(base, bits @ ..=64), 0..8) => {
                let width = self.rng.u32(1..=bits);
                (
                    format!("{declaration} : {width}"),
                    Type::Integer(base, width),
                )
            }
            // The psABI passes over an array of empty structs in a struct of floats, and gcc before 16 does not.
            (ty, 8..11) if !ty.is_empty() => {
                let length = self.rng.u32(1..=3);
                (
                    format!("{declaration}[{length}]"),
                    Type::Array(ty.into(), length),
                )
            }
            (ty, 11) => (format!("{declaration} __attribute__((aligned(8)))"), ty),
            (ty, _) => (declaration, ty),
        }
    }

    /// A value of `ty`.
    pub(super) fn value(&mut self, ty: &Type, path: &str) -> Vec<Leaf> {
        let sign = if self.rng.bool() { "-" } else { "" };
        let (high, low, exponent) = (self.rng.u64(..), self.rng.u64(..), self.rng.i8(-20..20));
        let constant = match ty {
            Type::Integer(name, 128) => {
                format!("({name})((unsigned __int128){high:#x}ul << 64 | {low:#x}ul)")
            }
            Type::Integer(name, bits) if is_signed(name) => {
                format!("({name}){:#x}ul", low.cast_signed() >> (64 - bits))
            }
            Type::Integer(name, bits) => format!("({name}){:#x}ul", low >> (64 - bits)),
            Type::Pointer => format!("(void *){low:#x}ul"),
            Type::Float => format!("{sign}0x1.{:05x}p{exponent}f", low >> 44),
            Type::Double => format!("{sign}0x1.{:013x}p{exponent}", low >> 12),
            Type::LongDouble => format!("{sign}0x1.{:012x}{low:016x}p{exponent}L", high >> 16),
            Type::Array(element, length) => {
                return (0..*length)
                    .flat_map(|it| self.value(element, &format!("{path}[{it}]")))
                    .collect();
            }
            Type::Aggregate(_, members) => {
                let members = members.iter();
                return members
                    .flat_map(|(name, ty)| self.value(ty, &format!("{path}.{name}")))
                    .collect();
            }
        };
        let path = path.to_owned();
        vec![Leaf { path, constant }]
    }
}

impl Type {
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Integer(name, _) => name,
            Self::Pointer => "void *",
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
            Self::Array(element, _) => element.name(),
            Self::Aggregate(name, _) => name,
        }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Aggregate(_, members) if members.iter().all(|it| it.1.is_empty()))
    }

    /// The type in which it arrives among further arguments.
    pub(super) fn promoted_name(&self) -> &str {
        match self {
            Self::Integer(_, ..32) => "int",
            Self::Float => "double",
            _ => self.name(),
        }
    }
}

/// Plain `char` is unsigned on RISC-V.
fn is_signed(name: &str) -> bool {
    matches!(name, "signed char" | "short" | "int" | "long")
}
