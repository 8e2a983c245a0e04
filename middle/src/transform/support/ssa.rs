//! Puts a variable with several definitions into SSA form.
//!
//! A phi can be needed only at the iterated dominance frontier of the definitions (Cytron and
//! others). Those blocks and the defining ones are the variable's *sites*, and its value in any
//! block is that of the nearest site above in the dominator tree, which a binary search finds. A phi
//! is planned only when a lookup reaches its site, so none is dead. A short live range is found first,
//! and keeps the search for sites within it.
//!
//! SSA form can be as large as the variables times the edges. So sites and phi inputs are counted
//! against a budget that is linear in the function, and a variable that would pass it is refused
//! before anything is edited. It then lives in memory, as most of so many would in any case.

use crate::analysis::{Dominators, Frontiers};
use crate::ir::{Block, Constant, Function, Span, Type, Value};
use cranelift_entity::SecondaryMap;

/// The sites and phi inputs that each definition or read of a variable pays for by itself.
const BUDGET_PER_ACCESS: usize = 12;
/// What the variables of any function share beyond that. Ordinary ones use a small part of it.
const BASE_BUDGET: usize = 12_000;
/// What each block adds to that.
const BUDGET_PER_BLOCK: usize = 4;

/// A variable that is in memory stays there, sooner than be one of more phis than this in a block.
/// It would be spilled, and then copied from slot to slot on every edge.
const MAX_PHIS: usize = 128;
/// The most edges in a live range that is traced.
const SHORT_RANGE: usize = 48;
/// The phi inputs that bypassing one block may add. They would cost more than its jump.
const MAX_BYPASS_INPUTS: usize = 256;

/// Where a variable is read.
#[derive(Clone, Copy)]
pub(crate) enum Read {
    /// On entry to this block.
    Start(Block),
    /// On exit from this block.
    End(Block),
}

/// Something that is assigned in several places. Where no definition reaches, it is zero.
pub(crate) struct Variable {
    pub(crate) ty: Type,
    /// The value that new phis are named after.
    pub(crate) model: Value,
    /// Of several in one block, the last counts.
    pub(crate) definitions: Vec<(Block, Value)>,
    pub(crate) reads: Vec<Read>,
    /// Whether it is in memory now, so that a refusal costs nothing.
    pub(crate) is_in_memory: bool,
}

/// What the variables of one function share.
pub(crate) struct SsaBuilder<'t> {
    tree: &'t Dominators<Block>,
    frontiers: Frontiers<'t>,
    /// For each block, the last variable that had a site there, and that site's index.
    last_site: SecondaryMap<Block, (usize, usize)>,
    /// For each block, the last variable that was seen to be live into it.
    last_live: SecondaryMap<Block, usize>,
    variables: usize,
    shared_budget: usize,
    /// How many phis have been made.
    pub(crate) phis: usize,
}

struct Site {
    block: Block,
    is_join: bool,
    /// The place of its phi in the plan, once a lookup has reached it.
    phi: Option<usize>,
    /// The last definition in the block.
    definition: Option<Value>,
    above: Option<usize>,
}

/// Where the value at some point comes from.
#[derive(Clone, Copy)]
enum Source {
    Nowhere,
    Definition(Value),
    /// The phi at this place in the plan.
    Phi(usize),
}

/// The sites of one variable, and the phis that it has been seen to need.
struct Plan<'t> {
    tree: &'t Dominators<Block>,
    sites: Vec<Site>,
    /// From each place in the tree's preorder on, the nearest site above.
    spans: Vec<(u32, Option<usize>)>,
    /// The block of each phi, and its inputs.
    phis: Vec<(Block, Vec<Source>)>,
    unfilled: Vec<usize>,
}

impl<'t> SsaBuilder<'t> {
    pub(crate) fn new(function: &Function, tree: &'t Dominators<Block>) -> SsaBuilder<'t> {
        SsaBuilder {
            tree,
            frontiers: Frontiers::new(function, tree),
            last_site: function.block_map(),
            last_live: function.block_map(),
            variables: 0,
            shared_budget: BASE_BUDGET + BUDGET_PER_BLOCK * tree.preorder().len(),
            phis: 0,
        }
    }

    /// Adds the phis of `variable`, and gives the value at each of its reads. Over the budget it
    /// gives nothing, unless memory cannot hold the variable.
    pub(crate) fn resolve(
        &mut self,
        function: &mut Function,
        variable: &Variable,
    ) -> Option<Vec<Value>> {
        let own_budget = BUDGET_PER_ACCESS * (variable.definitions.len() + variable.reads.len());
        let mut budget = match variable.ty.is_storable() || variable.ty == Type::I1 {
            true => own_budget + self.shared_budget,
            false => usize::MAX,
        };
        let planned = self.plan(function, variable, &mut budget);
        // A refusal has used up the budget too, so that refusals take linear time in all.
        self.shared_budget = self
            .shared_budget
            .min(planned.as_ref().map_or(0, |_| budget));
        let (plan, sources) = planned?;
        let is_crowded =
            |&(block, _): &(Block, _)| function.phis(block).nth(MAX_PHIS - 1).is_some();
        if variable.is_in_memory && plan.phis.iter().any(is_crowded) {
            return None;
        }

        let span =
            (function.def_inst(variable.model)).map_or(Span::default(), |it| function.span(it));
        let add_phi = |&(block, _): &(Block, _)| {
            let (phi, value) = function.add_phi(block, variable.ty, span);
            function.name_value_after(value, variable.model);
            (phi, value)
        };
        let phis: Vec<_> = plan.phis.iter().map(add_phi).collect();
        self.phis += phis.len();
        let value_of = |function: &mut Function, source| match source {
            Source::Nowhere => function.constant(Constant::zero(variable.ty)),
            Source::Definition(value) => value,
            Source::Phi(place) => phis[place].1,
        };
        for ((_, inputs), &(phi, _)) in plan.phis.iter().zip(&phis) {
            for (position, &input) in inputs.iter().enumerate() {
                let input = value_of(function, input);
                function.set_operand(phi, position, input);
            }
        }
        Some(
            sources
                .into_iter()
                .map(|it| value_of(function, it))
                .collect(),
        )
    }

    /// The phis of `variable`, and the source of each read.
    fn plan(
        &mut self,
        function: &Function,
        variable: &Variable,
        budget: &mut usize,
    ) -> Option<(Plan<'t>, Vec<Source>)> {
        let mut sites = self.find_sites(function, variable, budget)?;
        sites.sort_unstable_by_key(|site| self.tree.preorder_index(site.block));
        let mut plan = Plan {
            tree: self.tree,
            spans: link_sites(self.tree, &mut sites),
            sites,
            phis: Vec::new(),
            unfilled: Vec::new(),
        };
        let sources = variable.reads.iter().map(|&it| plan.source(it)).collect();
        while let Some(place) = plan.unfilled.pop() {
            let predecessors = function.predecessors(plan.phis[place].0);
            *budget = budget.checked_sub(predecessors.len())?;
            let inputs = predecessors
                .iter()
                .map(|&from| plan.source(Read::End(from)));
            plan.phis[place].1 = inputs.collect();
        }
        Some((plan, sources))
    }

    fn find_sites(
        &mut self,
        function: &Function,
        variable: &Variable,
        budget: &mut usize,
    ) -> Option<Vec<Site>> {
        self.variables += 1;
        let mut sites = Vec::new();
        for &(block, value) in &variable.definitions {
            site_at(
                &mut self.last_site[block],
                self.variables,
                &mut sites,
                block,
            )
            .definition = Some(value);
        }
        let is_short = self.mark_short_range(function, variable);
        self.frontiers.reset();
        let (mut done, mut joins) = (0, Vec::new());
        while let Some(site) = sites.get(done) {
            self.frontiers.take(site.block, &mut joins);
            *budget = budget.checked_sub(joins.len())?;
            joins.retain(|&it| !is_short || self.last_live[it] == self.variables);
            for join in joins.drain(..) {
                site_at(&mut self.last_site[join], self.variables, &mut sites, join).is_join = true;
            }
            done += 1;
        }
        Some(sites)
    }

    /// Marks the blocks that `variable` is live into, and says whether that was quickly finished.
    /// Its only sites so far are its definitions.
    fn mark_short_range(&mut self, function: &Function, variable: &Variable) -> bool {
        let mut open = variable.reads.clone();
        for _ in 0..SHORT_RANGE + variable.reads.len() {
            let block = match open.pop() {
                None => return true,
                Some(Read::End(block)) if self.last_site[block].0 == self.variables => continue,
                Some(Read::Start(block) | Read::End(block)) => block,
            };
            if std::mem::replace(&mut self.last_live[block], self.variables) != self.variables {
                let sources = function.predecessors(block);
                if sources.len() > SHORT_RANGE {
                    return false;
                }
                open.extend(sources.iter().map(|&from| Read::End(from)));
            }
        }
        false
    }
}

/// Whether the predecessors of `block` can go straight to `target` within the budget. Each of them
/// then needs an input for every phi there, and in the end perhaps a copy.
pub(crate) fn is_cheap_to_bypass(function: &Function, block: Block, target: Block) -> bool {
    let edges = function.predecessors(block).len();
    let affordable = function.phis(block).count() + MAX_BYPASS_INPUTS / edges.max(1);
    edges <= 1 || function.phis(target).nth(affordable.max(1)).is_none()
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
        let start = (sites.get(next)).map_or(u32::MAX, |it| tree.preorder_index(it.block));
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

impl Plan<'_> {
    fn source(&mut self, read: Read) -> Source {
        let (Read::Start(block) | Read::End(block)) = read;
        let place = self.tree.preorder_index(block);
        let nearest = self.spans[self.spans.partition_point(|&(start, _)| start <= place) - 1].1;
        match (read, nearest) {
            // The block's own definition comes after its start.
            (Read::Start(_), Some(at)) if self.sites[at].block == block => {
                match self.sites[at].is_join {
                    true => self.phi(at),
                    false => self.leaving(self.sites[at].above),
                }
            }
            _ => self.leaving(nearest),
        }
    }

    fn leaving(&mut self, site: Option<usize>) -> Source {
        let Some(at) = site else {
            return Source::Nowhere;
        };
        (self.sites[at].definition).map_or_else(|| self.phi(at), Source::Definition)
    }

    fn phi(&mut self, at: usize) -> Source {
        let site = &mut self.sites[at];
        Source::Phi(*site.phi.get_or_insert_with(|| {
            self.unfilled.push(self.phis.len());
            self.phis.push((site.block, Vec::new()));
            self.phis.len() - 1
        }))
    }
}
