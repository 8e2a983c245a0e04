//! Puts a variable with several definitions into SSA form.
//!
//! A phi can be needed only at the iterated dominance frontier of the definitions (Cytron and
//! others). Those blocks and the defining ones are the variable's *sites*, and its value in any
//! block is that of the nearest site above in the dominator tree, which a binary search finds. A phi
//! is made only when a lookup reaches its site, so none is dead, and the work is proportional to the
//! sites and uses, not to the size of the function.

use crate::analysis::{Dominators, Frontiers};
use crate::ir::{Block, Constant, Function, Inst, Span, Type, Use, Value};
use crate::pass::Context;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// What the variables of one function share.
pub(crate) struct SsaBuilder<'t> {
    tree: &'t Dominators<Block>,
    frontiers: Frontiers,
    /// For each block, the last variable that had a site there, and that site's index.
    last_site: SecondaryMap<Block, (usize, usize)>,
    variables: usize,
}

struct Site {
    block: Block,
    is_join: bool,
    phi: Option<Value>,
    /// The last definition in the block.
    definition: Option<Value>,
    above: Option<usize>,
}

/// One variable. Where no definition reaches, it is zero.
pub(crate) struct Variable<'t> {
    tree: &'t Dominators<Block>,
    ty: Type,
    /// The value that new phis are named after.
    model: Value,
    sites: Vec<Site>,
    /// From each place in the tree's preorder on, the nearest site above.
    spans: Vec<(u32, Option<usize>)>,
    unfilled: Vec<Inst>,
}

impl<'t> SsaBuilder<'t> {
    pub(crate) fn new(function: &Function, tree: &'t Dominators<Block>) -> SsaBuilder<'t> {
        SsaBuilder {
            tree,
            frontiers: Frontiers::new(function, tree),
            last_site: function.block_map(),
            variables: 0,
        }
    }

    /// A variable with these definitions; of several in one block, the last counts.
    pub(crate) fn variable(
        &mut self,
        ty: Type,
        model: Value,
        definitions: impl IntoIterator<Item = (Block, Value)>,
    ) -> Variable<'t> {
        self.variables += 1;
        let mut sites = Vec::new();
        for (block, value) in definitions {
            let site = site_at(
                &mut self.last_site[block],
                self.variables,
                &mut sites,
                block,
            );
            site.definition = Some(value);
        }
        let mut done = 0;
        while let Some(site) = sites.get(done) {
            for &join in self.frontiers.of(site.block) {
                site_at(&mut self.last_site[join], self.variables, &mut sites, join).is_join = true;
            }
            done += 1;
        }
        sites.sort_unstable_by_key(|site| self.tree.preorder_index(site.block));
        let spans = link_sites(self.tree, &mut sites);
        Variable {
            tree: self.tree,
            ty,
            model,
            sites,
            spans,
            unfilled: Vec::new(),
        }
    }
}

fn site_at<'s>(
    last: &mut (usize, usize),
    variable: usize,
    sites: &'s mut Vec<Site>,
    block: Block,
) -> &'s mut Site {
    if last.0 != variable {
        *last = (variable, sites.len());
        sites.push(Site {
            block,
            is_join: false,
            phi: None,
            definition: None,
            above: None,
        });
    }
    &mut sites[last.1]
}

/// Links each of the sorted `sites` to the one above, and lists where each subtree starts and ends.
fn link_sites(tree: &Dominators<Block>, sites: &mut [Site]) -> Vec<(u32, Option<usize>)> {
    let mut spans = Vec::with_capacity(2 * sites.len() + 1);
    spans.push((0, None));
    let mut open: Option<usize> = None;
    for next in 0..=sites.len() {
        let start = sites
            .get(next)
            .map_or(u32::MAX, |it| tree.preorder_index(it.block));
        while let Some(Site { block, above, .. }) = open.map(|it| &sites[it]) {
            let end = tree.preorder_index(*block) + tree.subtree(*block).len() as u32;
            if end > start {
                break;
            }
            open = *above;
            spans.push((end, open));
        }
        if let Some(site) = sites.get_mut(next) {
            site.above = open.replace(next);
            spans.push((start, open));
        }
    }
    spans
}

impl Variable<'_> {
    /// The value on entry to `block`.
    pub(crate) fn at_start(&mut self, function: &mut Function, block: Block) -> Value {
        match self.nearest_site(block) {
            Some(at) if self.sites[at].block != block => self.leaving(function, Some(at)),
            Some(at) if self.sites[at].is_join => self.phi(function, at),
            site => self.leaving(function, site.and_then(|at| self.sites[at].above)),
        }
    }

    /// The value on exit from `block`.
    pub(crate) fn at_end(&mut self, function: &mut Function, block: Block) -> Value {
        self.leaving(function, self.nearest_site(block))
    }

    /// Gives the new phis their inputs, and returns how many there are.
    pub(crate) fn finish(mut self, function: &mut Function) -> usize {
        let mut count = 0;
        while let Some(phi) = self.unfilled.pop() {
            let block = function.block_of(phi);
            for position in 0..function.predecessors(block).len() {
                let input = self.at_end(function, function.predecessors(block)[position]);
                function.set_operand(phi, position, input);
            }
            count += 1;
        }
        count
    }

    fn nearest_site(&self, block: Block) -> Option<usize> {
        let place = self.tree.preorder_index(block);
        self.spans[self.spans.partition_point(|&(start, _)| start <= place) - 1].1
    }

    fn leaving(&mut self, function: &mut Function, site: Option<usize>) -> Value {
        match site {
            Some(at) => self.sites[at]
                .definition
                .unwrap_or_else(|| self.phi(function, at)),
            None => function.constant(Constant::zero(self.ty)),
        }
    }

    fn phi(&mut self, function: &mut Function, at: usize) -> Value {
        let site = &mut self.sites[at];
        *site.phi.get_or_insert_with(|| {
            let span = function
                .def_inst(self.model)
                .map_or(Span::default(), |it| function.span(it));
            let (phi, value) = function.add_phi(site.block, self.ty, span);
            function.name_value_after(value, self.model);
            self.unfilled.push(phi);
            value
        })
    }
}

/// The copies made of instructions while blocks were duplicated.
///
/// A pass may duplicate and rewire freely, leaving uses that their definition no longer dominates.
/// [`repair`](Self::repair) then treats a value and its copies as one variable.
#[derive(Default)]
pub(crate) struct Copies {
    family_of: FxHashMap<Value, usize>,
    families: Vec<SmallVec<[Value; 4]>>,
}

impl Copies {
    pub(crate) fn record(&mut self, original: Value, copy: Value) {
        let family = *self.family_of.entry(original).or_insert_with(|| {
            self.families.push(smallvec![original]);
            self.families.len() - 1
        });
        self.families[family].push(copy);
        self.family_of.insert(copy, family);
    }

    /// Removes unreachable blocks, and makes each use read the copy that ran last.
    pub(crate) fn repair(self, function: &mut Function, context: &mut Context<'_>) {
        function.remove_unreachable_blocks();
        let tree = context.dominators(function);
        let mut builder = SsaBuilder::new(function, &tree);
        for family in self.families {
            let distant: Vec<Use> = (family.iter())
                .flat_map(|&member| {
                    let (home, function) = (function.def_block(member), &*function);
                    let uses = function.uses(member).iter().copied();
                    uses.filter(move |&it| Some(function.use_block(it)) != home)
                })
                .collect();
            if distant.is_empty() {
                continue;
            }
            let definitions = family
                .iter()
                .filter_map(|&it| Some((function.def_block(it)?, it)));
            let mut variable =
                builder.variable(function.type_of(family[0]), family[0], definitions);
            for operand in distant {
                let block = function.use_block(operand);
                let value = match function.data(operand.inst()).is_phi() {
                    true => variable.at_end(function, block),
                    false => variable.at_start(function, block),
                };
                function.set_operand(operand.inst(), operand.position(), value);
            }
            variable.finish(function);
        }
    }
}
