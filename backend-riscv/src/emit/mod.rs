//! Writes a finished module as text for the GNU assembler.

mod code;
mod data;
mod symbols;
mod venus;

use crate::layout::near_calls::NearCalls;
use crate::mir::{Function, MachineModule, Opcode};
use std::fmt::{self, Write};
use sysyc_middle::export::Listing;

impl MachineModule {
    /// The program as input for the GNU assembler.
    pub fn assembly(&self) -> String {
        self.assembly_listings().iter().map(Listing::text).collect()
    }

    /// The [assembly](Self::assembly) cut into functions, with the source of each instruction.
    pub fn assembly_listings(&self) -> Vec<Listing> {
        if self.is_for_venus {
            return venus::listings(self);
        }
        let mut listings = vec![listing(None, |out| {
            // This only makes `la` read the global offset table.
            let mut insts = self.functions.iter().flat_map(Function::insts);
            let reads_table = insts.any(|it| it.op == Opcode::LaGot);
            writeln!(
                out,
                "\t.option {}",
                if reads_table { "pic" } else { "nopic" }
            )?;
            writeln!(out, "\t.attribute arch, \"{}\"", self.isa)
        })];
        let near_calls = NearCalls::new(self);
        for (number, function) in self.functions.iter().enumerate() {
            let name = &self.names.function(function.id).text;
            listings.push(listing(Some(name), |out| {
                code::write_function(self, function, number, &near_calls, out)
            }));
        }
        listings.push(listing(None, |out| {
            for data in self.data.values() {
                write!(
                    out,
                    "{}",
                    fmt::from_fn(|out| data::write_data(data, self, out))
                )?;
            }
            symbols::write_outside(&self.names, out)?;
            writeln!(out, "\n\t.section .note.GNU-stack,\"\",@progbits")
        }));
        listings
    }

    /// The machine IR text of each function, with the source of each instruction.
    pub fn listings(&self) -> Vec<Listing> {
        let listings = self.functions.iter().map(|function| {
            // The blocks come last: a line for the label, for each phi and for each instruction.
            let blocks = function.order.iter().map(|&it| &function.blocks[it]);
            let spans = blocks.flat_map(|block| {
                let head = std::iter::repeat_n(Default::default(), 1 + block.phis.len());
                head.chain(block.insts.iter().map(|inst| inst.span))
            });
            let mut spans: Vec<_> = spans.chain([Default::default()]).collect();
            let text = self.function_text(function).to_string();
            spans.reverse();
            spans.resize(text.lines().count(), Default::default());
            listing(Some(&self.names.function(function.id).text), |out| {
                text.lines().try_for_each(|line| {
                    out.mark(spans.pop().unwrap_or_default());
                    writeln!(out, "{line}")
                })
            })
        });
        listings.collect()
    }
}

fn listing(function: Option<&str>, write: impl FnOnce(&mut Listing) -> fmt::Result) -> Listing {
    let mut listing = function.map(Listing::of_function).unwrap_or_default();
    write(&mut listing).expect("writing to memory cannot fail");
    listing
}
