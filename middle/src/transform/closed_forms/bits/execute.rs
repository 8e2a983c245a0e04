//! Works out each bit of a loop's results, as a function of the bits of its inputs.
//!
//! The iterations are followed for all inputs at once. Each block has the condition under which an iteration
//! reaches it, phis choose by those conditions, and so do the results by the exit that is taken. It
//! ends when no input goes round again.

use super::bdd::{Bit, Diagrams, Variable};
use super::word::{self, Word};
use crate::analysis::Subscripts;
use crate::ir::{BinaryOp, Block, Function, Inst, InstData, Module, Type, UnaryOp, Value};
use crate::transform::closed_forms::bypass::Bypass;
use rustc_hash::FxHashMap;

pub(super) const MAX_INPUTS: u32 = 3;
/// An iteration for each bit, and the tests around them.
const MAX_ITERATIONS: u32 = 35;
/// The steps that each iteration may take. Bits that mix as in a sum or a product soon need more.
const FUEL_PER_ITERATION: u32 = 2000;

/// The input that a variable belongs to, and which of its bits it is. High bits are decided first,
/// so a carry adds only a few nodes to the one before.
pub(super) fn meaning(variable: Variable) -> (usize, i32) {
    (
        (variable % MAX_INPUTS) as usize,
        31 - (variable / MAX_INPUTS) as i32,
    )
}

pub(super) struct Execution<'a> {
    function: &'a Function,
    module: &'a Module,
    bypass: &'a Bypass,
    pub(super) diagrams: Diagrams,
    /// The low bits of an input that are unknown. The others are assumed to be zero.
    width: u32,
    /// Whether some sum may have wrapped, which it might not with narrower inputs.
    pub(super) has_overflowed: bool,
    /// The invariants that were read.
    pub(super) inputs: Vec<Value>,
    words: FxHashMap<Value, Word>,
    /// When an iteration takes each edge, given that it started.
    edges: FxHashMap<(Block, Block), Bit>,
}

impl<'a> Execution<'a> {
    pub(super) fn new(
        function: &'a Function,
        module: &'a Module,
        bypass: &'a Bypass,
        width: u32,
    ) -> Execution<'a> {
        Execution {
            width,
            has_overflowed: false,
            function,
            module,
            bypass,
            diagrams: Diagrams::new(0),
            inputs: Vec::new(),
            words: FxHashMap::default(),
            edges: FxHashMap::default(),
        }
    }

    pub(super) fn results(&mut self) -> Result<Vec<Word>, &'static str> {
        let (function, model) = (self.function, &self.bypass.model);
        let exits = model.exits(function);
        let mut results = vec![word::constant(0); self.bypass.results(function, exits[0].0).len()];
        let (mut from, mut starts) = (model.preheader, Bit::ONE);
        for _ in 0..MAX_ITERATIONS {
            self.diagrams.fuel += FUEL_PER_ITERATION;
            let followed = self
                .iteration(from)
                .and_then(|()| self.leave(&exits, starts, &mut results));
            starts = self
                .diagrams
                .and(starts, self.edge(model.latch, model.header));
            match followed {
                _ if self.diagrams.fuel == 0 => return Err("its bits mix too much"),
                None => return Err("it does more than move bits"),
                Some(()) if starts == Bit::ZERO => return Ok(results),
                Some(()) => from = model.latch,
            }
        }
        Err("it may run more iterations than there are bits")
    }

    fn edge(&self, from: Block, to: Block) -> Bit {
        self.edges.get(&(from, to)).copied().unwrap_or(Bit::ZERO)
    }

    fn iteration(&mut self, from: Block) -> Option<()> {
        let (function, header) = (self.function, self.bypass.model.header);
        let entering: Option<Vec<(Value, Word)>> = function
            .phis(header)
            .map(|(phi, value)| Some((value, self.word(function.phi_input(phi, from))?)))
            .collect();
        self.words.extend(entering?);
        self.edges.clear();
        for &block in self.bypass.model.blocks() {
            let sources = function.predecessors(block).iter();
            let reached = sources.fold((block == header).into(), |any, &it| {
                self.diagrams.or(any, self.edge(it, block))
            });
            let insts = function
                .insts(block)
                .filter(|&it| block != header || !function.data(it).is_phi());
            for inst in insts.filter(|_| reached != Bit::ZERO) {
                self.step(inst, reached)?;
            }
        }
        Some(())
    }

    fn leave(&mut self, exits: &[(Block, Block)], starts: Bit, results: &mut [Word]) -> Option<()> {
        for &(from, to) in exits {
            let taken = self.diagrams.and(starts, self.edge(from, to));
            for (result, value) in results
                .iter_mut()
                .zip(self.bypass.results(self.function, from))
                .filter(|_| taken != Bit::ZERO)
            {
                let word = self
                    .word(value)
                    .filter(|_| self.function.type_of(value) == Type::I32)?;
                *result = self.diagrams.select(taken, &word, result);
            }
        }
        Some(())
    }

    fn step(&mut self, inst: Inst, reached: Bit) -> Option<()> {
        let (function, block) = (self.function, self.function.block_of(inst));
        let word = match *function.data(inst) {
            InstData::Binary { op, lhs, rhs } => {
                let (left, right) = (self.word(lhs)?, self.word(rhs)?);
                let word = self.diagrams.binary(op, &left, &right)?;
                self.has_overflowed |= op == BinaryOp::Add
                    && word[31].as_constant().is_none()
                    && [left[31], right[31]] == [Bit::ZERO; 2];
                word
            }
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => {
                let (left, right) = (self.word(lhs)?, self.word(rhs)?);
                word::truth(self.diagrams.compare(predicate, &left, &right)?)
            }
            InstData::Unary { op, to, operand } => match (op, to) {
                (UnaryOp::ZExt, Type::I32) => self.word(operand)?,
                (UnaryOp::SExt, Type::I32) => [self.word(operand)?[0]; 32],
                _ => return None,
            },
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => {
                let condition = self.word(condition)?;
                let a = self.word(if_true)?;
                let b = self.word(if_false)?;
                self.diagrams.select(condition[0], &a, &b)
            }
            InstData::Phi { .. } => {
                let mut merged = None;
                for (from, input) in function
                    .phi_inputs(inst)
                    .filter(|&(from, _)| self.edge(from, block) != Bit::ZERO)
                    .collect::<Vec<_>>()
                {
                    let (word, taken) = (self.word(input)?, self.edge(from, block));
                    merged = Some(
                        merged.map_or(word, |others| self.diagrams.select(taken, &word, &others)),
                    );
                }
                merged?
            }
            InstData::Load {
                ty: Type::I32,
                address,
            } => self.table_entry(address)?,
            InstData::Elem { .. } => return Some(()),
            InstData::Jump { target } => {
                return Some(_ = self.edges.insert((block, target), reached));
            }
            InstData::Branch {
                condition,
                if_true,
                if_false,
                ..
            } => {
                let holds = self.word(condition)?[0];
                let taken = [
                    self.diagrams.and(holds, reached),
                    self.diagrams.choose(holds, Bit::ZERO, reached),
                ];
                self.edges
                    .extend([(block, if_true), (block, if_false)].into_iter().zip(taken));
                return Some(());
            }
            _ => return None,
        };
        self.words.insert(function.result(inst)?, word);
        Some(())
    }

    /// The element of a constant array at an address whose subscripts are constant in this iteration.
    fn table_entry(&mut self, address: Value) -> Option<Word> {
        let Subscripts { root, steps, .. } = Subscripts::of(self.function, address);
        let offset = steps.iter().try_fold(0i64, |offset, it| {
            offset.checked_add(
                i64::from(word::as_constant(&self.word(it.index)?)?) * i64::from(it.stride),
            )
        })?;
        let table = self.module.constant_at(self.function, root)?;
        let entry = table.initial_value(Type::I32, offset)?;
        Some(word::constant(entry.as_i32()))
    }

    fn word(&mut self, value: Value) -> Option<Word> {
        if let Some(&known) = self.words.get(&value) {
            return Some(known);
        }
        let word = match (
            self.function.as_integer(value),
            self.function.type_of(value),
        ) {
            (Some(number), Type::I1 | Type::I32) => word::constant(number as i32),
            (None, Type::I32)
                if self.bypass.model.is_invariant(self.function, value)
                    && self.inputs.len() < MAX_INPUTS as usize =>
            {
                let input = self.inputs.len() as u32;
                self.inputs.push(value);
                std::array::from_fn(|at| match at as u32 {
                    at if at >= self.width => Bit::ZERO,
                    at => self.diagrams.variable((31 - at) * MAX_INPUTS + input),
                })
            }
            _ => return None,
        };
        self.words.insert(value, word);
        Some(word)
    }
}
