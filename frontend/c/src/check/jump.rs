//! Labels, `goto` and `switch`, and the regions that they may leave but not enter.
//!
//! The regions of a function form a tree. A jump is valid if its label's region is its own or one
//! around that. Regions are numbered as they begin, so those within one have consecutive numbers.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Checked, Checker};
use crate::syntax::ast::{self, Name};
use crate::token::Spelling;
use crate::typed::*;
use crate::types::Type;

/// How many regions the jumps of a function may be in, all counted together. Each way out of a region
/// has its own copy of the action, so the code grows with this.
const MAX_EXITS: usize = 1 << 20;

/// The control flow of the function that is being checked.
#[derive(Default)]
pub(super) struct Jumps {
    /// The innermost region around the current statement.
    pub(super) region: Option<RegionId>,
    pub(super) on_break: Option<LabelId>,
    pub(super) on_continue: Option<LabelId>,
    /// How many statement expressions are around the current statement.
    pub(super) expression_depth: usize,
    switch: Option<Switch>,
    extents: FxHashMap<RegionId, Extent>,
    named: FxHashMap<Spelling, LabelId>,
    /// Where each named label is, and whether that is in a statement expression.
    placed: FxHashMap<LabelId, (Site, bool)>,
    gotos: Vec<(LabelId, Option<RegionId>, Site)>,
    addressed: Vec<(LabelId, Site)>,
    addresses: FxHashMap<LabelId, u64>,
    has_computed_goto: bool,
    /// How many regions are around the current statement, and the sum of that over the jumps so far.
    depth: usize,
    exits: usize,
}

struct Extent {
    /// How a message names the region.
    what: &'static str,
    start: Site,
    /// The first region that began after this one had ended.
    next: Option<RegionId>,
}

struct Switch {
    ty: Type,
    region: Option<RegionId>,
    /// By their first values.
    cases: BTreeMap<i128, (Case, Site)>,
    default: Option<(LabelId, Site)>,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn enter_region(&mut self, what: &'static str, on_exit: Option<ExprId>) {
        let jumps = &mut self.body.jumps;
        let region = self.regions.push(Region {
            parent: jumps.region,
            on_exit,
        });
        jumps.extents.insert(
            region,
            Extent {
                what,
                start: self.site,
                next: None,
            },
        );
        jumps.region = Some(region);
        jumps.depth += 1;
    }

    pub(super) fn leave_regions(&mut self, to: Option<RegionId>) -> Exit {
        let jumps = &mut self.body.jumps;
        let exit = Exit {
            from: jumps.region,
            to,
        };
        while let Some(region) = jumps.region.filter(|&it| Some(it) != to) {
            let next = Some(self.regions.next_key());
            jumps.extents.entry(region).and_modify(|it| it.next = next);
            jumps.region = self.regions[region].parent;
            jumps.depth -= 1;
        }
        exit
    }

    /// Checks a jump from within the region `from` to a label in `to`.
    fn check_jump(&mut self, from: Option<RegionId>, to: Option<RegionId>) -> Checked<()> {
        let Some(to) = to else {
            return Ok(());
        };
        let extent = &self.body.jumps.extents[&to];
        if from.is_some_and(|from| to <= from && extent.next.is_none_or(|next| from < next)) {
            return Ok(());
        }
        let (message, start) = (format!("a jump cannot enter {}", extent.what), extent.start);
        self.fail_beside(message, Some(start), "which begins here")
    }

    /// A label in the current region.
    pub(super) fn add_label(&mut self, name: &'a str) -> LabelId {
        self.labels.push(Label {
            name,
            region: self.body.jumps.region,
        })
    }

    /// The region that a jump from here starts in.
    pub(super) fn departure(&mut self) -> Option<RegionId> {
        let jumps = &mut self.body.jumps;
        jumps.exits += jumps.depth;
        jumps.region
    }

    pub(super) fn jump(&mut self, label: LabelId) {
        let from = self.departure();
        self.emit(Statement::Jump(label, from, self.site));
    }

    pub(super) fn declare_local_label(&mut self, name: Name) {
        let label = self.add_label(self.text(name.spelling));
        self.local_labels.declare(name.spelling, label);
    }

    fn label_called(&mut self, name: Name) -> LabelId {
        let known = self.local_labels.get(name.spelling);
        (known.or(self.body.jumps.named.get(&name.spelling).copied())).unwrap_or_else(|| {
            let label = self.add_label(self.text(name.spelling));
            self.body.jumps.named.insert(name.spelling, label);
            label
        })
    }

    pub(super) fn named_label(&mut self, name: Name) -> Checked<()> {
        let label = self.label_called(name);
        let jumps = &mut self.body.jumps;
        if let Some((first, _)) = jumps
            .placed
            .insert(label, (name.site, jumps.expression_depth > 0))
        {
            let message = format!("there is already a label `{}`", self.text(name.spelling));
            return self.fail_beside(message, Some(first), "first defined here");
        }
        self.labels[label].region = jumps.region;
        self.emit(Statement::Label(label));
        Ok(())
    }

    pub(super) fn goto(&mut self, name: Name) {
        let label = self.label_called(name);
        self.body
            .jumps
            .gotos
            .push((label, self.body.jumps.region, name.site));
        self.jump(label);
    }

    pub(super) fn label_address(&mut self, name: Name) -> Checked<ExprId> {
        if self.body.result.is_none() {
            return self.fail("there are no labels outside a function");
        }
        let label = self.label_called(name);
        let jumps = &mut self.body.jumps;
        let address = *jumps.addresses.entry(label).or_insert_with(|| {
            jumps.addressed.push((label, name.site));
            jumps.addressed.len() as u64
        });
        Ok(self.number(address, Type::ADDRESS))
    }

    pub(super) fn computed_goto(&mut self, target: ast::ExprId) -> Checked<()> {
        let target = self.value(target)?;
        let ty = self.type_of(target);
        if !self.types.is_pointer(ty) {
            return self.fail(format!("`goto *` needs a pointer, not {}", self.show(ty)));
        }
        let number = self.convert(target, Type::INT);
        self.body.jumps.has_computed_goto = true;
        self.emit(Statement::ComputedJump(number));
        Ok(())
    }

    /// Checks the uses of named labels, and gives those whose addresses are taken.
    pub(super) fn finish_jumps(&mut self) -> Vec<LabelId> {
        if self.body.jumps.exits > MAX_EXITS {
            let _ = self.fail::<()>(
                "this function has too many jumps among variable-length arrays and cleanups",
            );
        }
        for (label, from, site) in std::mem::take(&mut self.body.jumps.gotos) {
            let _ = self.at(site, |it| {
                it.placement(label)?;
                it.check_jump(from, it.labels[label].region)
            });
        }
        let addressed = std::mem::take(&mut self.body.jumps.addressed);
        for &(label, site) in &addressed {
            if matches!(self.at(site, |it| it.placement(label)), Ok((_, true)))
                && self.body.jumps.has_computed_goto
            {
                let _ = self.fail_at::<()>(
                    site,
                    "a computed `goto` in a statement expression is not supported",
                );
            }
        }
        addressed.into_iter().map(|(label, _)| label).collect()
    }

    fn placement(&mut self, label: LabelId) -> Checked<(Site, bool)> {
        match self.body.jumps.placed.get(&label) {
            Some(&placement) => Ok(placement),
            None => self.fail(format!(
                "this function has no label `{}`",
                self.labels[label].name
            )),
        }
    }

    pub(super) fn switch(&mut self, value: ast::ExprId, body: ast::StatementId) -> Checked<()> {
        let value = self
            .value(value)
            .and_then(|value| match self.type_of(value) {
                ty if self.types.is_integer(ty) => Ok(self.promote(value)),
                ty => self.fail(format!("`switch` needs an integer, not {}", self.show(ty))),
            });
        let ty = value.as_ref().map_or(Type::LONG, |&it| self.type_of(it));
        let end = self.add_label("switch.end");
        // The cases are known only after the body, and then take the place of this.
        let position = self.body.statements.len();
        self.jump(end);

        let jumps = &mut self.body.jumps;
        let own = Switch {
            ty,
            region: jumps.region,
            cases: BTreeMap::new(),
            default: None,
        };
        let (outer, on_break) = (jumps.switch.replace(own), jumps.on_break.replace(end));
        self.statement(body);
        self.body.jumps.on_break = on_break;
        let own = std::mem::replace(&mut self.body.jumps.switch, outer).expect("it was put there");

        let cases = own.cases.into_values().map(|(case, _)| case).collect();
        self.body.statements[position] =
            Statement::Switch(value?, cases, own.default.map_or(end, |it| it.0));
        self.emit(Statement::Label(end));
        Ok(())
    }

    /// Places a label of the innermost `switch`.
    fn switch_label(&mut self, name: &'a str) -> Checked<(LabelId, &mut Switch)> {
        let Some(region) = self.body.jumps.switch.as_ref().map(|it| it.region) else {
            return self.fail(format!("`{name}` is not in a `switch`"));
        };
        self.check_jump(region, self.body.jumps.region)?;
        let label = self.add_label(name);
        self.emit(Statement::Label(label));
        Ok((
            label,
            self.body.jumps.switch.as_mut().expect("it was just seen"),
        ))
    }

    pub(super) fn default_label(&mut self) -> Checked<()> {
        let site = self.site;
        let (label, switch) = self.switch_label("default")?;
        match switch.default.replace((label, site)) {
            Some((_, first)) => self.fail_beside(
                "this `switch` has a `default` already",
                Some(first),
                "the first one",
            ),
            None => Ok(()),
        }
    }

    pub(super) fn case_label(
        &mut self,
        first: ast::ExprId,
        last: Option<ast::ExprId>,
    ) -> Checked<()> {
        let (first, _) = self.integer_constant(first, "a `case`")?;
        let last = last.map_or(Ok(first), |it| Ok(self.integer_constant(it, "a `case`")?.0))?;
        let integer = self
            .body
            .jumps
            .switch
            .as_ref()
            .and_then(|it| self.types.integer(it.ty));
        let [first, last] = [first, last].map(|value| integer.map_or(value, |it| it.wrap(value)));
        let site = self.site;
        let (label, switch) = self.switch_label("case")?;
        if first > last {
            self.warn("this range is empty");
            return Ok(());
        }
        if let Some((_, (other, other_site))) = switch
            .cases
            .range(..=last)
            .next_back()
            .filter(|it| it.1.0.last >= first)
        {
            let (value, other_site) = (other.first.max(first), *other_site);
            return self.fail_beside(
                format!("this `switch` has a case for {value} already"),
                Some(other_site),
                "the first one",
            );
        }
        switch
            .cases
            .insert(first, (Case { first, last, label }, site));
        Ok(())
    }
}
