//! Reads a global, or the header of a function.
//!
//! Either may name a symbol that is declared further down, so such names are resolved at the end.

use super::tokens::{Cursor, Kind, Parsed, Token};
use crate::ir::{
    Contents, FuncId, Global, GlobalId, Inlining, Intrinsic, Linkage, Module, Piece, Signature,
    Symbol, Type,
};
use cranelift_entity::EntityRef;

/// A name in the declaration of `owner`: in one of its pieces, or else what it is an alias of.
pub(super) struct Reference<'t> {
    owner: Symbol,
    piece: Option<usize>,
    name: Token<'t>,
}

impl Reference<'_> {
    pub(super) fn resolve(self, module: &mut Module) -> Parsed<()> {
        let Some(symbol) = module.symbol(self.name.text) else {
            return (self.name).error(format!("there is no global `@{}`", self.name.text));
        };
        if let (Symbol::Global(id), Some(index)) = (self.owner, self.piece)
            && let Contents::Data { pieces, .. } = &mut module.global_mut(id).contents
            && let Piece::Address(target, _) = &mut pieces[index].1
        {
            *target = symbol;
        } else {
            module.attributes_mut(self.owner).alias_of = Some(symbol);
        }
        Ok(())
    }
}

pub(super) struct Header<'t> {
    pub(super) id: FuncId,
    pub(super) name: Token<'t>,
    /// The names of the parameters, if it is defined here.
    pub(super) params: Vec<Token<'t>>,
    /// The positions of those that are marked `restrict`.
    pub(super) restricted: Vec<usize>,
}

/// Declares a function.
pub(super) fn parse_header<'t>(
    cursor: &mut Cursor<'t>,
    module: &mut Module,
    linkage: Linkage,
    references: &mut Vec<Reference<'t>>,
) -> Parsed<Header<'t>> {
    let mut signature = Signature::new([], cursor.result_type()?);
    let name = cursor.expect_kind(Kind::Symbol, "a function's name")?;
    check_unused(module, name)?;
    let (mut params, mut restricted) = (Vec::new(), Vec::new());
    cursor.expect("(")?;
    while cursor.continues(")", signature.params.is_empty())? {
        if cursor.eat("...") {
            signature.variadic = true;
            cursor.expect(")")?;
            break;
        }
        let ty = cursor.ty()?;
        signature.params.push(ty);
        if !linkage.is_external() {
            if ty == Type::Ptr && cursor.eat("restrict") {
                restricted.push(params.len());
            }
            params.push(cursor.expect_kind(Kind::Local, "a parameter's name")?);
        }
    }
    if cursor.eat("pair") {
        let mut piece = |before| {
            cursor.expect(before)?;
            let offset = cursor.number()?;
            cursor.expect(":")?;
            Parsed::Ok((cursor.ty()?, offset))
        };
        signature.result_pair = Some([piece("[")?, piece(",")?]);
        cursor.expect("]")?;
    }
    let id = if linkage.is_external() && cursor.eat("=") {
        let intrinsic = cursor.word("an intrinsic, such as `copy`", Intrinsic::from_keyword)?;
        let text = (intrinsic == Intrinsic::Assembly).then(|| parse_text(cursor));
        let text = text.transpose()?.unwrap_or_default();
        module.declare_intrinsic(name.text, intrinsic, signature, &text)
    } else {
        module.declare(name.text, signature, linkage)
    };
    parse_attributes(cursor, module, Symbol::Function(id), references)?;
    Ok(Header {
        id,
        name,
        params,
        restricted,
    })
}

pub(super) fn parse_global<'t>(
    cursor: &mut Cursor<'t>,
    module: &mut Module,
    name: Token<'t>,
    references: &mut Vec<Reference<'t>>,
) -> Parsed<GlobalId> {
    check_unused(module, name)?;
    cursor.expect("=")?;
    let [exported, thread_local, constant] =
        ["exported", "thread_local", "constant"].map(|it| cursor.eat(it));
    if !constant && !cursor.eat("global") {
        return cursor.peek().unexpected("`global` or `constant`");
    }
    let mut names = Vec::new();
    let global = match cursor.peek().kind {
        Kind::Quoted => Global::bytes(unescape(cursor.next())?),
        _ if cursor.eat("outside") => Global::new(Contents::Outside),
        _ if cursor.eat("data") => Global::new(parse_data(cursor, &mut names)?),
        _ => parse_elements(cursor)?,
    };
    let id = module.add_global(
        name.text,
        Global {
            constant,
            exported,
            thread_local,
            ..global
        },
    );
    let owner = Symbol::Global(id);
    references.extend(names.into_iter().map(|(index, name)| Reference {
        owner,
        piece: Some(index),
        name,
    }));
    parse_attributes(cursor, module, owner, references)?;
    Ok(id)
}

fn check_unused(module: &Module, name: Token<'_>) -> Parsed<()> {
    match module.symbol(name.text) {
        Some(_) => name.error(format!("`@{}` is defined twice", name.text)),
        None => Ok(()),
    }
}

fn parse_attributes<'t>(
    cursor: &mut Cursor<'t>,
    module: &mut Module,
    owner: Symbol,
    references: &mut Vec<Reference<'t>>,
) -> Parsed<()> {
    while cursor.eat(",") {
        let (word, attributes) = (cursor.next(), module.attributes_mut(owner));
        match word.text {
            "weak" => attributes.weak = true,
            "hidden" => attributes.hidden = true,
            "used" => attributes.used = true,
            "align" => attributes.alignment = Some(cursor.number()?),
            "inline" => {
                attributes.inlining =
                    Some(cursor.word("`never`, `wanted` or `always`", Inlining::from_keyword)?)
            }
            "entered" => attributes.entry_count = Some(cursor.number()?),
            "section" => attributes.section = Some(parse_text(cursor)?),
            "alias" => references.push(Reference {
                owner,
                piece: None,
                name: cursor.expect_kind(Kind::Symbol, "a symbol")?,
            }),
            _ => return word.unexpected("an attribute, such as `weak`"),
        }
    }
    Ok(())
}

/// `24 {0: "text", 16: @table +4}`. Each symbol is noted in `names`, with the index of its piece.
fn parse_data<'t>(
    cursor: &mut Cursor<'t>,
    names: &mut Vec<(usize, Token<'t>)>,
) -> Parsed<Contents> {
    let (size, mut pieces) = (cursor.number()?, Vec::new());
    let has_pieces = cursor.eat("{");
    while has_pieces && cursor.continues("}", pieces.is_empty())? {
        let offset = cursor.number()?;
        cursor.expect(":")?;
        let token = cursor.next();
        let piece = match token.kind {
            Kind::Quoted => Piece::Bytes(unescape(token)?),
            Kind::Symbol => {
                names.push((pieces.len(), token));
                let addend = (cursor.peek().kind == Kind::Word).then(|| cursor.number());
                let unresolved = Symbol::Global(GlobalId::new(0));
                Piece::Address(unresolved, addend.transpose()?.unwrap_or(0))
            }
            _ => return token.unexpected("a string or a symbol"),
        };
        pieces.push((offset, piece));
    }
    Ok(Contents::Data { size, pieces })
}

fn parse_text(cursor: &mut Cursor<'_>) -> Parsed<String> {
    let string = cursor.expect_kind(Kind::Quoted, "a string")?;
    String::from_utf8(unescape(string)?).or_else(|_| string.unexpected("text in UTF-8"))
}

/// `[8 x i32] {1, 2, 7: 3}`, where a value without an index follows the one before.
fn parse_elements(cursor: &mut Cursor<'_>) -> Parsed<Global> {
    let (ty, count) = cursor.array_type()?;
    let mut values = Vec::new();
    let mut index = 0u32;
    let has_values = cursor.eat("{");
    while has_values && cursor.continues("}", values.is_empty())? {
        if cursor.second_is(":") {
            index = cursor.number()?;
            cursor.next();
        }
        values.push((index, cursor.constant(ty)?));
        index = index.saturating_add(1);
    }
    Ok(Global::variable(ty, count, values))
}

fn unescape(string: Token<'_>) -> Parsed<Vec<u8>> {
    let mut pieces = string.text.split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let digits = piece.get(..2).unwrap_or_default();
        let Ok(byte) = u8::from_str_radix(digits, 16) else {
            return string.error("a backslash must be followed by two hexadecimal digits");
        };
        bytes.push(byte);
        bytes.extend(piece[2..].bytes());
    }
    Ok(bytes)
}
