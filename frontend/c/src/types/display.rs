//! Writes a type as C does, for messages. A declarator grows outwards from where its name would be.

use super::{Float, Integer, Length, Qualifiers, RecordKind, Type, TypeKind, Types};
use crate::token::{Spelling, Spellings};
use sysyc_frontend::limits::with_stack;

impl Types {
    pub(crate) fn display(&self, mut ty: Type, spellings: &Spellings) -> String {
        let tag = |tag: Option<Spelling>| tag.map_or("<anonymous>", |it| spellings.text(it));
        let mut declarator = String::new();
        let base = loop {
            if declarator.starts_with('*') && (self.is_array(ty) || self.is_function(ty)) {
                declarator = format!("({})", declarator.trim_end());
            }
            match self.kind(ty) {
                TypeKind::Pointer(pointee) => {
                    declarator = format!("*{}{declarator}", qualifiers(ty));
                    ty = *pointee;
                }
                TypeKind::Array(element, length) => {
                    declarator += &match length {
                        Length::Fixed(length) => format!("[{length}]"),
                        Length::Variable(_) => "[*]".to_owned(),
                        Length::Unknown => "[]".to_owned(),
                    };
                    ty = element.qualified(ty.qualifiers);
                }
                TypeKind::Function(function) => {
                    let mut list: Vec<String> = (function.parameters.iter())
                        .map(|&it| with_stack(|| self.display(it, spellings)))
                        .collect();
                    if function.is_variadic {
                        list.push("...".to_owned());
                    } else if function.has_prototype && list.is_empty() {
                        list.push("void".to_owned());
                    }
                    declarator += &format!("({})", list.join(", "));
                    ty = function.result;
                }
                TypeKind::Void => break "void".to_owned(),
                TypeKind::Integer(integer) => break integer_name(*integer).to_owned(),
                TypeKind::Float(Float::Single) => break "float".to_owned(),
                TypeKind::Float(Float::Double) => break "double".to_owned(),
                TypeKind::Float(Float::Quad) => break "long double".to_owned(),
                TypeKind::Enum(id) => break format!("enum {}", tag(self.enums[*id].tag)),
                TypeKind::Record(id) => match &self.records[*id] {
                    it if it.kind == RecordKind::Union => break format!("union {}", tag(it.tag)),
                    it => break format!("struct {}", tag(it.tag)),
                },
            }
        };
        let gap = if declarator.starts_with('[') { "" } else { " " };
        let text = format!("{}{base}{gap}{declarator}", qualifiers(ty));
        text.trim_end().to_owned()
    }
}

/// Each qualifier of `ty`, with a space after it.
fn qualifiers(ty: Type) -> String {
    let names = [
        (Qualifiers::CONST, "const "),
        (Qualifiers::VOLATILE, "volatile "),
        (Qualifiers::RESTRICT, "restrict "),
        (Qualifiers::ATOMIC, "_Atomic "),
    ];
    let present = names.into_iter().filter(|&(it, _)| ty.has(it));
    present.map(|(_, name)| name).collect()
}

fn integer_name(integer: Integer) -> &'static str {
    match integer {
        Integer::Bool => "_Bool",
        Integer::Char => "char",
        Integer::SignedChar => "signed char",
        Integer::UnsignedChar => "unsigned char",
        Integer::Short => "short",
        Integer::UnsignedShort => "unsigned short",
        Integer::Int => "int",
        Integer::UnsignedInt => "unsigned int",
        Integer::Long => "long",
        Integer::UnsignedLong => "unsigned long",
        Integer::LongLong => "long long",
        Integer::UnsignedLongLong => "unsigned long long",
        Integer::Int128 => "__int128",
        Integer::UnsignedInt128 => "unsigned __int128",
    }
}
