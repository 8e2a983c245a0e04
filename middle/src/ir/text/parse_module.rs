//! Reads the top level of IR text.
//!
//! Every global and function is declared before any body is read, so order does not matter.

use super::parse_body::parse_body;
use super::parse_symbol::{Reference, parse_global, parse_header};
use super::tokens::{Cursor, Kind, Parsed, tokenize};
use crate::ir::verify::verify_symbol;
use crate::ir::{Fact, IrError, Linkage, Module, Promise, Symbol, verify_function};

/// Reads a module from its text form, and verifies it. Spans are offsets in `text`.
pub fn parse(text: &str) -> Result<Module, IrError> {
    let tokens = tokenize(text)?;
    let cursor = &mut Cursor::new(&tokens);
    let mut module = Module::new();
    let (mut symbols, mut definitions) = (Vec::new(), Vec::new());
    let mut references: Vec<Reference<'_>> = Vec::new();
    loop {
        let token = cursor.next();
        match token.kind {
            Kind::End => break,
            Kind::Symbol => {
                let id = parse_global(cursor, &mut module, token, &mut references)?;
                symbols.push((Symbol::Global(id), token));
            }
            _ if token.is("declare") => {
                let linkage = match cursor.eat("readonly") {
                    true => Linkage::ExternalReadOnly,
                    false => Linkage::External,
                };
                let next_promise = || {
                    Promise::from_keyword(cursor.peek().text).filter(|it| cursor.eat(it.keyword()))
                };
                let promises: Vec<Promise> = std::iter::from_fn(next_promise).collect();
                let header = parse_header(cursor, &mut module, linkage, &mut references)?;
                promises
                    .into_iter()
                    .for_each(|it| module.promise(header.id, it));
                symbols.push((Symbol::Function(header.id), header.name));
            }
            _ if token.is("assume") => parse_facts(cursor, &mut module)?,
            _ if token.is("define") => {
                let linkage = match () {
                    () if cursor.eat("internal") => Linkage::Internal,
                    () if cursor.eat("local") => Linkage::Local,
                    () => Linkage::Exported,
                };
                let header = parse_header(cursor, &mut module, linkage, &mut references)?;
                cursor.expect("{")?;
                symbols.push((Symbol::Function(header.id), header.name));
                definitions.push((header, cursor.clone()));
                skip_body(cursor)?;
            }
            _ => return token.unexpected("`define`, `declare`, `assume` or a global's name"),
        }
    }
    for reference in references {
        reference.resolve(&mut module)?;
    }
    for (symbol, name) in symbols {
        verify_symbol(&module, symbol).or_else(|message| name.error(message))?;
    }
    for (header, body) in definitions {
        let mut function = parse_body(body, &module, header.id, &header.params)?;
        (header.restricted.iter()).for_each(|&it| function.restrict(it));
        verify_function(&module, header.id, &function)?;
        module.define(header.id, function);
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
