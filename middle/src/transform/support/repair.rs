//! Restores SSA form after blocks were duplicated.
//!
//! A value and its copies are one variable. Where the [`SsaBuilder`] refuses it, the variable goes
//! through a local in memory, at the cost of one access for each definition and each use.

use super::ssa::{Read, SsaBuilder, Variable};
use crate::ir::{Builder, Function, Predicate, Type, UnaryOp, Use, Value};
use crate::pass::Context;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// The copies made of instructions while blocks were duplicated.
///
/// Duplicate and rewire freely, leaving uses that their definition no longer dominates, and then call
/// [`repair`](Self::repair) once.
#[derive(Default)]
pub struct Copies {
    family_of: FxHashMap<Value, usize>,
    families: Vec<SmallVec<[Value; 4]>>,
}

impl Copies {
    /// Notes that `copy` does on some paths what `original` did.
    pub fn record(&mut self, original: Value, copy: Value) {
        let family = *self.family_of.entry(original).or_insert_with(|| {
            self.families.push(smallvec![original]);
            self.families.len() - 1
        });
        self.families[family].push(copy);
        self.family_of.insert(copy, family);
    }

    /// Removes unreachable blocks, and makes each use read the copy that ran last.
    pub fn repair(self, function: &mut Function, context: &mut Context<'_>) {
        function.remove_unreachable_blocks();
        let tree = context.dominators(function);
        let mut builder = SsaBuilder::new(function, &tree);

        for family in self.families {
            let mut distant: Vec<Use> = Vec::new();
            for &member in &family {
                let is_distant =
                    |&&it: &&Use| Some(function.use_block(it)) != function.def_block(member);
                distant.extend(function.uses(member).iter().filter(is_distant));
            }
            if distant.is_empty() {
                continue;
            }
            let read_of = |&operand: &Use| match function.data(operand.inst()).is_phi() {
                true => Read::End(function.use_block(operand)),
                false => Read::Start(function.use_block(operand)),
            };
            let definitions = family
                .iter()
                .filter_map(|&it| Some((function.def_block(it)?, it)));
            let variable = Variable {
                ty: function.type_of(family[0]),
                model: family[0],
                definitions: definitions.collect(),
                reads: distant.iter().map(read_of).collect(),
                is_in_memory: false,
            };
            let values = builder.resolve(function, &variable);

            let values = values.unwrap_or_else(|| {
                // An address that is stored has escaped.
                if variable.ty == Type::Ptr {
                    context.forget_program();
                }
                through_memory(function, &variable)
            });
            for (operand, value) in distant.into_iter().zip(values) {
                function.set_operand(operand.inst(), operand.position(), value);
            }
        }
    }
}

/// Stores each definition of `variable` in a new local, and gives a load for each read.
fn through_memory(function: &mut Function, variable: &Variable) -> Vec<Value> {
    let is_truth = variable.ty == Type::I1;
    let stored_type = if is_truth { Type::I32 } else { variable.ty };
    let slot = Builder::at_end(function, function.entry()).alloca(stored_type, 1);
    function.name_value_after(slot, variable.model);
    for &(block, mut value) in &variable.definitions {
        let mut builder = Builder::at_end(function, block);
        if is_truth {
            value = builder.unary(UnaryOp::ZExt, stored_type, value);
        }
        builder.store(value, slot);
    }
    let load = |&read: &Read| {
        let mut builder = match read {
            Read::Start(block) => Builder::new(function, function.after_phis(block)),
            Read::End(block) => Builder::at_end(function, block),
        };
        let loaded = builder.load(stored_type, slot);
        match is_truth {
            true => builder.compare_with(Predicate::Ne, loaded, 0),
            false => loaded,
        }
    };
    variable.reads.iter().map(load).collect()
}
