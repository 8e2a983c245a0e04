//! Assembly for Venus, a simulator that reads text.
//!
//! It has only `.text`, `.data`, `.globl` and `.word`, the instructions of RV32IM, and `li`, `la`, `mv`, `j`, `jr` and `ret`. Labels are
//! plain words, and nothing is added to one. Zeros are written out, so a large array makes a large file.

use super::listing;
use crate::mir::{
    Block, Callee, Data, Function, Inst, InstText, Labels, MachineModule, Name, Opcode, Symbol,
};
use std::fmt::{self, Formatter, Write};
use sysyc_middle::export::Listing;
use sysyc_middle::ir::{Contents, Piece};

const WORD_BYTES: usize = 4;
const WORDS_PER_LINE: usize = 16;

pub(super) fn listings(module: &MachineModule) -> Vec<Listing> {
    let mut listings = vec![listing(None, |out| writeln!(out, "\t.text\n\t.globl main"))];
    // Some versions start at the first instruction, whatever its label.
    let mut functions: Vec<&Function> = module.functions.iter().collect();
    functions.sort_by_key(|it| module.names.function(it.id).text != "main");
    for function in functions {
        let name = &module.names.function(function.id).text;
        listings.push(listing(Some(name), |out| {
            Writer { module, function }.function(out)
        }));
    }
    listings.push(listing(None, |out| {
        writeln!(out, "\n\t.data")?;
        module.data.iter().try_for_each(|(id, data)| {
            write_data(&data_label(id.as_u32(), &data.name), data, out)
        })?;
        module
            .functions
            .iter()
            .try_for_each(|function| Writer { module, function }.jump_tables(out))
    }));
    listings
}

/// With its number in front, a name can be neither a register's nor another's.
fn plain(kind: char, number: u32, name: &Name) -> String {
    format!(
        "{kind}{number}_{}",
        name.text
            .replace(|it: char| !it.is_ascii_alphanumeric(), "_")
    )
}

fn data_label(number: u32, name: &Name) -> String {
    plain('d', number, name)
}

fn write_data(label: &str, data: &Data, out: &mut Listing) -> fmt::Result {
    let mut bytes = vec![0; (data.size() as usize).next_multiple_of(WORD_BYTES)];
    for member in &data.members {
        let mut put = |offset: usize, part: &[u8]| {
            bytes[member.offset as usize + offset..][..part.len()].copy_from_slice(part)
        };
        match &member.global.contents {
            Contents::Elements { ty, values, .. } => {
                let width = ty.bytes() as usize;
                values.iter().for_each(|(index, value)| {
                    put(
                        *index as usize * width,
                        &value.signed().to_le_bytes()[..width],
                    )
                });
            }
            Contents::Bytes(text) => put(0, text),
            Contents::Data { pieces, .. } => {
                pieces.iter().for_each(|(offset, piece)| match piece {
                    Piece::Bytes(text) => put(*offset as usize, text),
                    _ => unreachable!("an address in data has been refused"),
                })
            }
            _ => unreachable!("the back end knows every kind of contents"),
        }
    }
    writeln!(out, "{label}:")?;
    for line in bytes.as_chunks::<WORD_BYTES>().0.chunks(WORDS_PER_LINE) {
        let words: Vec<String> = line
            .iter()
            .map(|&it| i32::from_le_bytes(it).to_string())
            .collect();
        writeln!(out, "\t.word {}", words.join(", "))?;
    }
    Ok(())
}

struct Writer<'a> {
    module: &'a MachineModule,
    function: &'a Function,
}

impl Writer<'_> {
    fn name(&self, id: sysyc_middle::ir::FuncId) -> String {
        match self.module.names.function(id) {
            name if name.text == "main" => name.text.clone(),
            name => plain('f', id.as_u32(), name),
        }
    }

    fn label(&self, block: Block) -> String {
        format!("L{}_{}", self.function.id.as_u32(), block.as_u32())
    }

    fn function(&self, out: &mut Listing) -> fmt::Result {
        writeln!(out, "\n{}:", self.name(self.function.id))?;
        for (position, (block, data)) in self.function.iter().enumerate() {
            if position > 0 {
                writeln!(out, "{}:", self.label(block))?;
            }
            data.body()
                .iter()
                .try_for_each(|inst| self.inst(inst, out))?;
            let (terminator, mut edges) = (data.terminator(), data.edges.iter());
            out.mark(terminator.span);
            match terminator.op {
                Opcode::Jump | Opcode::FarJump => {}
                op if op.is_branch() => {
                    let taken = edges.next().expect("a branch has two edges").target;
                    writeln!(
                        out,
                        "\t{} {}",
                        InstText(terminator, self),
                        self.label(taken)
                    )?;
                }
                _ => {
                    self.inst(terminator, out)?;
                    continue;
                }
            }
            if let Some(edge) = edges
                .next()
                .filter(|it| Some(&it.target) != self.function.order.get(position + 1))
            {
                writeln!(out, "\tj {}", self.label(edge.target))?;
            }
        }
        Ok(())
    }

    fn inst(&self, inst: &Inst, out: &mut Listing) -> fmt::Result {
        out.mark(inst.span);
        let callee = self.function.call_site(inst).map(|it| it.callee);
        let symbol = fmt::from_fn(|out| self.symbol(inst.symbol, out));
        match (inst.op, callee) {
            (Opcode::TailCall, Some(Callee::Function(id))) => {
                writeln!(out, "\tj {}", self.name(id))
            }
            (_, Some(Callee::Function(id))) => writeln!(out, "\tjal ra, {}", self.name(id)),
            (op, Some(other)) => other
                .expansion(op)
                .iter()
                .flatten()
                .try_for_each(|it| self.inst(it, out)),
            (Opcode::La, _) => {
                assert_eq!(inst.imm, 0, "nothing is added to a label");
                writeln!(out, "\tla {}, {symbol}", inst.rd)
            }
            // Control never gets here, and Venus has no `ebreak`.
            (Opcode::Stop, _) => Ok(()),
            _ => writeln!(out, "\t{}", InstText(inst, self)),
        }
    }

    fn jump_tables(&self, out: &mut Listing) -> fmt::Result {
        let mut written = cranelift_entity::EntitySet::new();
        for (_, data) in self.function.iter() {
            if let symbol @ Symbol::Table(table) = data.terminator().symbol
                && written.insert(table)
            {
                writeln!(out, "{}:", fmt::from_fn(|out| self.symbol(symbol, out)))?;
                for &edge in &self.function.tables[table] {
                    writeln!(
                        out,
                        "\t.word {}",
                        self.label(data.edges[edge as usize].target)
                    )?;
                }
            }
        }
        Ok(())
    }
}

impl Labels for Writer<'_> {
    fn symbol(&self, symbol: Symbol, out: &mut Formatter<'_>) -> fmt::Result {
        match symbol {
            Symbol::Data(id) => out.write_str(&data_label(id.as_u32(), &self.module.data[id].name)),
            Symbol::Table(table) => write!(out, "L{}_{table}", self.function.id.as_u32()),
            Symbol::Linked(sysyc_middle::ir::Symbol::Function(id)) => out.write_str(&self.name(id)),
            _ => unreachable!("{symbol:?} has no label for Venus"),
        }
    }
}
