//! Reads the top level of IR text.
//!
//! Every global and function is declared before any body is read, so order does not matter.

use super::parse_body::parse_body;
use super::tokens::{Cursor, Kind, Parsed, Token, tokenize};
use crate::ir::verify::{verify_declaration, verify_global};
use crate::ir::{
    Fact, FuncId, Global, IrError, Linkage, Module, Promise, Signature, verify_function,
};

/// Reads a module from its text form, and verifies it. Spans are offsets in `text`.
pub fn parse(text: &str) -> Result<Module, IrError> {
    let tokens = tokenize(text)?;
    let mut cursor = Cursor::new(&tokens);
    let mut module = Module::new();
    let mut definitions = Vec::new();
    loop {
        let token = cursor.next();
        match token.kind {
            Kind::End => break,
            Kind::Symbol => parse_global(&mut cursor, &mut module, token)?,
            _ if token.is("declare") => {
                let read_only = cursor.eat("readonly");
                let linkage = if read_only {
                    Linkage::ExternalReadOnly
                } else {
                    Linkage::External
                };
                let next_promise = || {
                    Promise::from_keyword(cursor.peek().text).filter(|it| cursor.eat(it.keyword()))
                };
                let promises: Vec<Promise> = std::iter::from_fn(next_promise).collect();
                let (id, _) = parse_header(&mut cursor, &mut module, linkage)?;
                promises.into_iter().for_each(|it| module.promise(id, it));
            }
            _ if token.is("assume") => parse_facts(&mut cursor, &mut module)?,
            _ if token.is("define") => {
                let internal = cursor.eat("internal");
                let linkage = if internal {
                    Linkage::Internal
                } else {
                    Linkage::Exported
                };
                let (id, params) = parse_header(&mut cursor, &mut module, linkage)?;
                cursor.expect("{")?;
                definitions.push((id, params, cursor.clone()));
                skip_body(&mut cursor)?;
            }
            _ => return token.unexpected("`define`, `declare`, `assume` or a global's name"),
        }
    }
    for (id, params, body) in definitions {
        let function = parse_body(body, &module, id, &params)?;
        verify_function(&module, id, &function)?;
        module.define(id, function);
    }
    Ok(module)
}

fn parse_facts(cursor: &mut Cursor<'_>, module: &mut Module) -> Parsed<()> {
    loop {
        let word = cursor.next();
        let Some(fact) = Fact::from_keyword(word.text).filter(|it| word.is(it.keyword())) else {
            return word.unexpected("a fact, such as `closed_world`");
        };
        module.assume(fact);
        if !cursor.eat(",") {
            return Ok(());
        }
    }
}

fn skip_body(cursor: &mut Cursor<'_>) -> Parsed<()> {
    while !cursor.eat("}") {
        if cursor.peek().kind == Kind::End {
            return cursor.expect("}");
        }
        cursor.next();
    }
    Ok(())
}

fn check_unused(module: &Module, name: Token<'_>) -> Parsed<()> {
    match module.symbol(name.text) {
        Some(_) => name.error(format!("`@{}` is defined twice", name.text)),
        None => Ok(()),
    }
}

/// Declares a function, and returns it with the names of its parameters if it is defined here.
fn parse_header<'t>(
    cursor: &mut Cursor<'t>,
    module: &mut Module,
    linkage: Linkage,
) -> Parsed<(FuncId, Vec<Token<'t>>)> {
    let mut signature = Signature::new([], cursor.result_type()?);
    let name = cursor.expect_kind(Kind::Symbol, "a function's name")?;
    check_unused(module, name)?;
    let mut params = Vec::new();
    cursor.expect("(")?;
    while cursor.continues(")", signature.params.is_empty())? {
        if cursor.eat("...") {
            signature.variadic = true;
            cursor.expect(")")?;
            break;
        }
        signature.params.push(cursor.ty()?);
        if !linkage.is_external() {
            params.push(cursor.expect_kind(Kind::Local, "a parameter's name")?);
        }
    }
    let id = module.declare(name.text, signature, linkage);
    verify_declaration(module, id).or_else(|message| name.error(message))?;
    Ok((id, params))
}

fn parse_global(cursor: &mut Cursor<'_>, module: &mut Module, name: Token<'_>) -> Parsed<()> {
    check_unused(module, name)?;
    cursor.expect("=")?;
    let constant = cursor.eat("constant");
    if !constant && !cursor.eat("global") {
        return cursor.peek().unexpected("`global` or `constant`");
    }
    let mut global = match cursor.peek().kind {
        Kind::Quoted => Global::bytes(unescape(cursor.next())?),
        _ => parse_elements(cursor)?,
    };
    global.constant = constant;
    let id = module.add_global(name.text, global);
    verify_global(module, id).or_else(|message| name.error(message))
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
