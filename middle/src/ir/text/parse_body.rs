//! Reads the blocks and instructions of one function.
//!
//! The grammar gives the type of every operand. So a name that is defined further down is first a
//! pending value of that type, and is filled in at the end, as are the inputs of phis.

use super::tokens::{Cursor, Kind, Parsed, Token};
use crate::ir::labels::is_name_character;

use crate::ir::{
    BinaryOp, Block, Builder, CaseCounts, FuncId, Function, Inst, InstData, Module, Odds,
    Predicate, Type, UnaryOp, Value, ValueDef, ValueList, VectorOp,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Reads from after the opening brace to the closing one.
pub(super) fn parse_body<'t>(
    cursor: Cursor<'t>,
    module: &Module,
    id: FuncId,
    params: &[Token<'t>],
) -> Parsed<Function> {
    let mut parser = BodyParser {
        cursor,
        module,
        function: Function::new(&module.declaration(id).signature),
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        awaited: Vec::new(),
        forward_uses: Vec::new(),
        phi_inputs: Vec::new(),
    };
    for (position, &name) in params.iter().enumerate() {
        parser.define(name, parser.function.params()[position])?;
    }
    parser.declare_blocks()?;
    while !parser.cursor.peek().is("}") {
        parser.block()?;
    }
    parser.resolve()?;
    Ok(parser.function)
}

struct BodyParser<'t, 'm> {
    cursor: Cursor<'t>,
    module: &'m Module,
    function: Function,
    values: FxHashMap<&'t str, Value>,
    blocks: FxHashMap<&'t str, Block>,
    /// The names of the current instruction's pending operands, in order.
    awaited: Vec<Token<'t>>,
    forward_uses: Vec<(Inst, usize, Token<'t>)>,
    /// Each phi, with a cursor at one of its inputs.
    phi_inputs: Vec<(Inst, Cursor<'t>)>,
}

impl<'t> BodyParser<'t, '_> {
    /// Makes a block for each `name:` outside brackets.
    fn declare_blocks(&mut self) -> Parsed<()> {
        let mut scan = self.cursor.clone();
        if !scan.second_is(":") {
            return scan.peek().unexpected("a block's label, such as `entry:`");
        }
        let mut in_brackets = false;
        while !scan.peek().is("}") {
            let token = scan.next();
            in_brackets = token.is("[") || (in_brackets && !token.is("]"));
            if in_brackets || !scan.peek().is(":") {
                continue;
            }
            if token.kind != Kind::Word || !token.text.chars().all(is_name_character) {
                return token.unexpected("a block's label");
            }
            let block = match self.blocks.is_empty() {
                true => self.function.entry(),
                false => self.function.add_block(""),
            };
            self.function.restore_block_name(block, token.text);
            if self.blocks.insert(token.text, block).is_some() {
                return token.error(format!("block `{}` is defined twice", token.text));
            }
        }
        Ok(())
    }

    fn block(&mut self) -> Parsed<()> {
        let label = self.cursor.peek();
        if !self.cursor.second_is(":") {
            return label.error("an instruction follows the terminator of its block");
        }
        let block = self.label()?;
        self.cursor.next();
        while self.function.terminator(block).is_none() {
            if self.cursor.peek().is("}") || self.cursor.second_is(":") {
                return label.error(format!("block `{}` has no terminator", label.text));
            }
            self.statement(block)?;
        }
        Ok(())
    }

    fn statement(&mut self, block: Block) -> Parsed<()> {
        let first = self.cursor.peek();
        let name = (first.kind == Kind::Local).then(|| self.cursor.next());
        if name.is_some() {
            self.cursor.expect("=")?;
        }
        let mut inputs = Vec::new();
        let data = match self.cursor.eat("phi") {
            true => self.phi(block, &mut inputs)?,
            false => self.operation()?,
        };
        let last = self.function.insts_reversed(block).next();
        if data.is_phi() && last.is_some_and(|last| !self.function.data(last).is_phi()) {
            return first.error("a phi follows an instruction that is not one");
        }
        let counts = match data {
            InstData::Switch { .. } => self.case_counts()?,
            _ => None,
        };
        let span = self.cursor.span_from(first);
        let inst = Builder::at_end(&mut self.function, block)
            .at(span)
            .inst(data);
        if counts.is_some() {
            self.function.set_case_counts(block, counts);
        }
        self.phi_inputs
            .extend(inputs.into_iter().map(|input| (inst, input)));
        let pending = (self.function.data(inst).operands().enumerate())
            .filter(|&(_, value)| matches!(self.function.def(value), ValueDef::Pending(_)));
        for ((position, _), name) in pending.zip(self.awaited.drain(..)) {
            self.forward_uses.push((inst, position, name));
        }
        match (name, self.function.result(inst)) {
            (Some(name), Some(result)) => self.define(name, result),
            (Some(name), None) => name.error("this instruction has no result to name"),
            (None, Some(_)) => first.error("the result needs a name, such as `%x =`"),
            (None, None) => Ok(()),
        }
    }

    /// Steps over `i32 [%a, left], [0, right]`, noting where each input starts.
    fn phi(&mut self, block: Block, starts: &mut Vec<Cursor<'t>>) -> Parsed<InstData> {
        let ty = self.cursor.ty()?;
        let mut more = self.cursor.peek().is("[");
        while more {
            self.cursor.expect("[")?;
            starts.push(self.cursor.clone());
            self.operand(ty)?;
            self.next_label()?;
            self.cursor.expect("]")?;
            more = self.cursor.eat(",");
        }
        self.awaited.clear();
        let count = self.function.predecessors(block).len();
        let inputs = ValueList::from_elem(self.function.pending(ty), count);
        Ok(InstData::Phi { ty, inputs })
    }

    fn operation(&mut self) -> Parsed<InstData> {
        let opcode = self.cursor.expect_kind(Kind::Word, "an instruction")?;
        if let Some(op) = BinaryOp::from_keyword(opcode.text) {
            let (lhs, rhs) = self.typed_pair()?;
            return Ok(InstData::Binary { op, lhs, rhs });
        }
        if let Some(op) = UnaryOp::from_keyword(opcode.text) {
            let operand = self.typed_operand()?;
            let mut to = self.function.type_of(operand);
            if op != UnaryOp::FNeg {
                self.cursor.expect("to")?;
                to = self.cursor.ty()?;
            }
            return Ok(InstData::Unary { op, to, operand });
        }
        Ok(match opcode.text {
            "icmp" | "fcmp" => {
                let fits = |it: &Predicate| it.is_float() == (opcode.text == "fcmp");
                let read = |word: &str| Predicate::from_keyword(word).filter(fits);
                let predicate = self.cursor.word("a predicate of this comparison", read)?;
                let (lhs, rhs) = self.typed_pair()?;
                InstData::Compare {
                    predicate,
                    lhs,
                    rhs,
                }
            }
            "select" => {
                let condition = self.operand(Type::I1)?;
                self.cursor.expect(",")?;
                let (if_true, if_false) = self.typed_pair()?;
                InstData::Select {
                    condition,
                    if_true,
                    if_false,
                }
            }
            "alloca" => {
                let (element, count) = self.cursor.array_type()?;
                InstData::Alloca { element, count }
            }
            "load" => InstData::Load {
                ty: self.cursor.ty()?,
                address: self.next_operand(Type::Ptr)?,
            },
            "store" => InstData::Store {
                value: self.typed_operand()?,
                address: self.next_operand(Type::Ptr)?,
            },
            "clear" => InstData::Clear {
                address: self.operand(Type::Ptr)?,
                bytes: self
                    .cursor
                    .expect(",")
                    .and_then(|()| self.cursor.number())?,
            },
            "elem" => InstData::Elem {
                base: self.operand(Type::Ptr)?,
                index: self.next_operand(Type::I32)?,
                stride: self
                    .cursor
                    .expect(",")
                    .and_then(|()| self.attribute("stride"))?,
                extent: self.optional_attribute("extent")?,
            },
            "ptradd" => InstData::PtrAdd {
                base: self.operand(Type::Ptr)?,
                offset: self.next_operand(Type::I64)?,
            },
            "call" => self.call()?,
            "vector" => InstData::Vector {
                op: self
                    .cursor
                    .word("a vector operation", VectorOp::from_keyword)?,
                result: self.cursor.result_type()?,
                operands: self.operand_list()?,
            },
            "br" if self.cursor.second_is(",") => InstData::Branch {
                condition: self.operand(Type::I1)?,
                if_true: self.next_label()?,
                if_false: self.next_label()?,
                odds: match self.optional_attribute("odds")?.map(Odds::from_percent) {
                    Some(odds) => {
                        let misses = self.optional_attribute("misses")?;
                        Some(misses.map_or(odds, |it| odds.with_miss_percent(it)))
                    }
                    None => None,
                },
            },
            "br" => InstData::Jump {
                target: self.label()?,
            },
            "switch" => self.switch()?,
            "ret" => {
                let ty = self.cursor.result_type()?;
                let value = ty.map(|ty| self.operand(ty)).transpose()?;
                InstData::Return { value }
            }
            unknown => return opcode.error(format!("there is no instruction `{unknown}`")),
        })
    }

    fn call(&mut self) -> Parsed<InstData> {
        let result = self.cursor.result_type()?;
        let name = self.cursor.expect_kind(Kind::Symbol, "a function's name")?;
        let Some(callee) = self.module.function_named(name.text) else {
            return name.error(format!("there is no function `@{}`", name.text));
        };
        Ok(InstData::Call {
            callee,
            result,
            arguments: self.operand_list()?,
        })
    }

    fn operand_list(&mut self) -> Parsed<ValueList> {
        let mut operands = ValueList::new();
        self.cursor.expect("(")?;
        while self.cursor.continues(")", operands.is_empty())? {
            operands.push(self.typed_operand()?);
        }
        Ok(operands)
    }

    fn switch(&mut self) -> Parsed<InstData> {
        let value = self.operand(Type::I32)?;
        let default = self.next_label()?;
        let mut cases = self.by_case(Self::label)?;
        cases.sort();
        Ok(InstData::Switch {
            value,
            default,
            cases,
        })
    }

    fn case_counts(&mut self) -> Parsed<Option<CaseCounts>> {
        let Some(others) = self.optional_attribute("counts")? else {
            return Ok(None);
        };
        Ok(Some(CaseCounts::new(
            self.by_case(|it| it.cursor.number())?,
            others,
        )))
    }

    /// `[1: ITEM, 2: ITEM]`.
    fn by_case<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<(i32, T)>> {
        let mut cases = Vec::new();
        self.cursor.expect("[")?;
        while self.cursor.continues("]", cases.is_empty())? {
            let case = self.cursor.number()?;
            self.cursor.expect(":")?;
            cases.push((case, item(self)?));
        }
        Ok(cases)
    }

    fn attribute<T: std::str::FromStr>(&mut self, name: &str) -> Parsed<T> {
        self.cursor.expect(name)?;
        self.cursor.number()
    }

    fn optional_attribute<T: std::str::FromStr>(&mut self, name: &str) -> Parsed<Option<T>> {
        self.cursor
            .eat(",")
            .then(|| self.attribute(name))
            .transpose()
    }

    fn label(&mut self) -> Parsed<Block> {
        let name = self.cursor.expect_kind(Kind::Word, "a block's name")?;
        match self.blocks.get(name.text) {
            Some(&block) => Ok(block),
            None => name.error(format!("there is no block `{}`", name.text)),
        }
    }

    fn next_label(&mut self) -> Parsed<Block> {
        self.cursor.expect(",")?;
        self.label()
    }

    fn operand(&mut self, ty: Type) -> Parsed<Value> {
        let token = self.cursor.peek();
        let value = match token.kind {
            Kind::Local => self.values.get(token.text).copied().unwrap_or_else(|| {
                self.awaited.push(token);
                self.function.pending(ty)
            }),
            Kind::Symbol => match self.module.symbol(token.text) {
                Some(symbol) => self.function.address_of(symbol),
                None => return token.error(format!("there is no global `@{}`", token.text)),
            },
            _ => return Ok(self.function.constant(self.cursor.constant(ty)?)),
        };
        self.cursor.next();
        self.check_type(token, value, ty)
    }

    fn next_operand(&mut self, ty: Type) -> Parsed<Value> {
        self.cursor.expect(",")?;
        self.operand(ty)
    }

    fn typed_operand(&mut self) -> Parsed<Value> {
        let ty = self.cursor.ty()?;
        self.operand(ty)
    }

    fn typed_pair(&mut self) -> Parsed<(Value, Value)> {
        let ty = self.cursor.ty()?;
        Ok((self.operand(ty)?, self.next_operand(ty)?))
    }

    fn check_type(&self, name: Token<'_>, value: Value, wanted: Type) -> Parsed<Value> {
        match self.function.type_of(value) {
            found if found == wanted => Ok(value),
            found => name.error(format!("this has type {found}, where {wanted} is needed")),
        }
    }

    fn define(&mut self, name: Token<'t>, value: Value) -> Parsed<()> {
        self.function.restore_value_name(value, name.text);
        match self.values.insert(name.text, value) {
            Some(_) => name.error(format!("`%{}` is defined twice", name.text)),
            None => Ok(()),
        }
    }

    fn lookup(&self, name: Token<'_>) -> Parsed<Value> {
        match self.values.get(name.text) {
            Some(&value) => Ok(value),
            None => name.error(format!("`%{}` is not defined", name.text)),
        }
    }

    /// Fills in what had to wait until every value and edge existed.
    fn resolve(&mut self) -> Parsed<()> {
        for (inst, position, name) in std::mem::take(&mut self.forward_uses) {
            let value = self.lookup(name)?;
            if let Some(pending) = self.function.data(inst).operand(position) {
                self.check_type(name, value, self.function.type_of(pending))?;
            }
            self.function.set_operand(inst, position, value);
        }
        let mut given = FxHashSet::default();
        for (phi, cursor) in std::mem::take(&mut self.phi_inputs) {
            let InstData::Phi { ty, .. } = *self.function.data(phi) else {
                continue;
            };
            self.cursor = cursor;
            let value = self.operand(ty)?;
            if let Some(name) = self.awaited.pop() {
                self.lookup(name)?;
            }
            self.cursor.next();
            let (name, from) = (self.cursor.peek(), self.label()?);
            if !(self.function.successors(from)).contains(&self.function.block_of(phi)) {
                return name.error(format!("`{}` is not a predecessor of this phi", name.text));
            }
            if !given.insert((phi, from)) {
                return name.error(format!("the phi lists `{}` twice", name.text));
            }
            self.function.set_phi_input(phi, from, value);
        }
        Ok(())
    }
}
