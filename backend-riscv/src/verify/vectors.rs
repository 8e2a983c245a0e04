//! A symbolic checker of the allocation of vector registers.
//!
//! It follows the allocated code, and knows for each run of registers which virtual vectors it
//! holds. Sizes come from the `vsetvli` that is in force, not from the allocator.

use super::paths::follow_paths;
use super::{Verdict, require};
use crate::mir::{
    Addressing, Block, Function, Inst, Opcode, Operands, Room, Setting, Symbol, VectorFormat,
    VectorReg, VirtualVector, Width,
};

/// `size` registers from `first` on hold `vector`.
#[derive(Clone, Copy, PartialEq)]
struct Fact {
    vector: VirtualVector,
    first: u32,
    size: u32,
}

impl Fact {
    fn meets(&self, first: u32, size: u32) -> bool {
        self.first < first + size && first < self.first + self.size
    }
}

#[derive(Clone, Default, PartialEq)]
struct State {
    facts: Vec<Fact>,
    /// What decides the size of each group: the setting, or its like for bytes.
    ratio: Option<Setting>,
    width: Option<Width>,
}

pub(crate) fn check_vectors(before: &Function, after: &Function) -> Verdict {
    if before.vector_operands.is_empty() {
        return Ok(());
    }
    let run = |block: Block, state: &mut State| {
        let (old, new) = (&before.blocks[block].insts, &after.blocks[block].insts);
        state
            .follow(before, old, new)
            .map_err(|it| format!("in {block}: {it}"))
    };
    follow_paths(after, State::default(), run, |_, kept, arriving| {
        kept.facts.retain(|it| arriving.facts.contains(it));
        kept.ratio = kept.ratio.filter(|_| kept.ratio == arriving.ratio);
        kept.width = kept.width.filter(|_| kept.width == arriving.width);
        Ok(())
    })
}

impl State {
    fn follow(&mut self, function: &Function, old: &[Inst], new: &[Inst]) -> Verdict {
        let mut new = new.iter().peekable();
        for old in old {
            // Either side may have copies that the other lacks.
            while let Some(copy) = new.next_if(|it| it.op == Opcode::Vcopy) {
                self.move_registers(copy)?;
            }
            let operands = match old.symbol {
                Symbol::VirtualVectors(id) => function.vector_operands[id].1,
                _ => Operands::NONE,
            };
            if let (Opcode::Vcopy, Some(to), Some(from)) = (old.op, operands.result, operands.first)
            {
                self.facts.retain(|it| it.vector != to);
                let twins: Vec<Fact> = self
                    .facts
                    .iter()
                    .filter(|it| it.vector == from)
                    .map(|&it| Fact { vector: to, ..it })
                    .collect();
                self.facts.extend(twins);
                continue;
            }
            let new = new
                .next()
                .filter(|it| it.op == old.op)
                .ok_or("an instruction has changed")?;
            match (new.op, new.symbol) {
                (Opcode::Call, _) => *self = State::default(),
                (Opcode::Vsetvli, _) => {
                    let setting = Setting::from_code(new.imm);
                    (self.ratio, self.width) = (Some(setting.at(Width::E8)), Some(setting.width));
                }
                (_, Symbol::Vectors(assigned)) => {
                    self.check_width(function, new, operands)?;
                    self.execute(function, new.op, operands, assigned)?
                }
                _ => require!(
                    !new.is_vector(),
                    "a `{}` has no registers",
                    new.op.mnemonic()
                ),
            }
        }
        Ok(())
    }

    fn move_registers(&mut self, copy: &Inst) -> Verdict {
        let Symbol::Vectors(Operands {
            result: Some(to),
            first: Some(from),
            ..
        }) = copy.symbol
        else {
            return Err("a copy has no registers".into());
        };
        let (first, size) = (to.number(), copy.imm as u32 + 1);
        let moved = self
            .facts
            .iter()
            .filter(|it| (it.first, it.size) == (from.number(), size));
        let moved: Vec<Fact> = moved.map(|&it| Fact { first, ..it }).collect();
        self.facts.retain(|it| !it.meets(first, size));
        self.facts.extend(moved);
        Ok(())
    }

    /// The width that `inst` works at must be that of its lanes.
    fn check_width(
        &self,
        function: &Function,
        inst: &Inst,
        operands: Operands<VirtualVector>,
    ) -> Verdict {
        use Addressing::{Adjacent, Strided};
        let width = match inst.op.vector_format() {
            Some(
                VectorFormat::Load(Adjacent | Strided) | VectorFormat::Store(Adjacent | Strided),
            ) => Some(Width::from_code(inst.imm)),
            _ => self.width,
        };
        let vectors = operands.result.into_iter().chain(operands.read(inst.op));
        let widths: Vec<Option<Width>> = vectors
            .filter_map(|it| match function.vectors[it].1 {
                Room::Group(width) => Some(Some(width)),
                _ => None,
            })
            .collect();
        require!(
            widths.is_empty() || widths.contains(&width),
            "`{}` works at another width",
            inst.op.mnemonic()
        );
        Ok(())
    }

    fn execute(
        &mut self,
        function: &Function,
        op: Opcode,
        operands: Operands<VirtualVector>,
        assigned: Operands<VectorReg>,
    ) -> Verdict {
        let ratio = self.ratio.ok_or("no length is set")?;
        require!(
            operands.map(drop) == assigned.map(drop),
            "`{}` has other operands",
            op.mnemonic()
        );
        let fact = |(vector, reg): (VirtualVector, VectorReg)| {
            let size = ratio.registers(function.vectors[vector].1);
            Fact {
                vector,
                first: reg.number(),
                size,
            }
        };
        let reads: Vec<Fact> = operands.read(op).zip(assigned.read(op)).map(fact).collect();
        for read in &reads {
            require!(
                self.facts.contains(read),
                "v{} does not hold {} for `{}`",
                read.first,
                read.vector,
                op.mnemonic()
            );
        }
        require!(
            assigned.mask.is_none_or(|it| it.number() == 0),
            "a mask is not in v0"
        );
        if let Some(written) = operands.written(op).zip(assigned.written(op)).map(fact) {
            let is_compare = matches!(op.vector_format(), Some(VectorFormat::Compare(_)));
            let spoils = |it: &Fact| {
                let [a, b] = [written.vector, it.vector].map(|it| function.vectors[it].1);
                (is_compare || Some(it.vector) == operands.mask || a.clashes_with(b))
                    && it.meets(written.first, written.size)
            };
            require!(
                written.first % written.size == 0,
                "v{} does not start a group",
                written.first
            );
            require!(
                !reads.iter().any(spoils),
                "`{}` overwrites what it still reads",
                op.mnemonic()
            );
            self.facts
                .retain(|it| it.vector != written.vector && !it.meets(written.first, written.size));
            self.facts.push(written);
        }
        Ok(())
    }
}
