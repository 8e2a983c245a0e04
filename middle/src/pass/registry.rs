//! Passes by name, and pipelines as lists of them.

use super::{Context, ModuleContext, PassInfo};
use crate::ir::{Function, Module};
use crate::{nearest_name, transform};
use std::fmt;

/// A named transformation.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    info: PassInfo,
    pub(super) body: PassBody,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PassBody {
    Function(fn(&mut Function, &mut Context<'_>)),
    Module(fn(&mut Module, &mut ModuleContext<'_>)),
}

impl Pass {
    /// A pass that works on one function at a time.
    pub const fn function(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Function, &mut Context<'_>),
    ) -> Pass {
        Pass {
            info: PassInfo::optional(name, summary),
            body: PassBody::Function(run),
        }
    }

    /// A pass that works on the whole program.
    pub const fn module(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Module, &mut ModuleContext<'_>),
    ) -> Pass {
        Pass {
            info: PassInfo::optional(name, summary),
            body: PassBody::Module(run),
        }
    }

    /// Its name and summary.
    pub fn info(&self) -> PassInfo {
        self.info
    }
}

/// How hard to optimise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// No pass.
    O0,
    /// The cheap passes.
    O1,
    /// Every pass.
    O2,
}

/// The passes that can be asked for by name. The default holds the built-in ones.
#[derive(Clone, Debug)]
pub struct Registry {
    passes: Vec<Pass>,
    /// What is added to the levels: the name of a built-in pass, and that of one to follow it.
    followers: Vec<(&'static str, &'static str)>,
}

impl Default for Registry {
    fn default() -> Registry {
        Registry {
            passes: transform::PASSES.to_vec(),
            followers: Vec::new(),
        }
    }
}

impl Registry {
    /// Adds a pass, in place of any other of that name.
    pub fn register(&mut self, pass: Pass) {
        match (self.passes.iter_mut()).find(|it| it.info.name == pass.info.name) {
            Some(other) => *other = pass,
            None => self.passes.push(pass),
        }
    }

    /// Adds a pass, and has each optimisation level run it after every run of the built-in pass
    /// `leader`.
    ///
    /// # Errors
    /// If no built-in pass has that name.
    pub fn register_after(&mut self, leader: &str, pass: Pass) -> Result<(), UnknownPass> {
        let leader = Registry::default().find(leader)?;
        self.followers.push((leader.info.name, pass.info.name));
        self.register(pass);
        Ok(())
    }

    /// Every pass.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// The pass of this name.
    pub fn find(&self, name: &str) -> Result<Pass, UnknownPass> {
        let found = self.passes.iter().find(|pass| pass.info.name == name);
        found.copied().ok_or_else(|| UnknownPass {
            name: name.to_string(),
            nearest: nearest_name(name, self.passes.iter().map(|pass| pass.info.name)),
        })
    }

    /// Reads a list of names such as `mem2reg,sccp,dce`.
    pub fn parse_pipeline(&self, text: &str) -> Result<Pipeline, UnknownPass> {
        let names = text.split(',').map(str::trim).filter(|it| !it.is_empty());
        names.map(|name| self.find(name)).collect()
    }

    /// The pipeline of an optimisation level.
    pub fn pipeline(&self, level: OptLevel) -> Pipeline {
        let names = transform::pipeline(level).flat_map(|name| {
            let followers = self.followers.iter().filter(move |it| it.0 == name);
            std::iter::once(name).chain(followers.map(|it| it.1))
        });
        let passes = names.map(|name| self.find(name));
        let passes: Result<Pipeline, UnknownPass> = passes.collect();
        passes.expect("the levels name only registered passes")
    }
}

/// A name that no pass has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownPass {
    /// The name asked for.
    pub name: String,
    /// The pass that was probably meant.
    pub nearest: Option<&'static str>,
}

impl fmt::Display for UnknownPass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "there is no pass `{}`", self.name)?;
        (self.nearest).map_or(Ok(()), |it| write!(out, "; did you mean `{it}`?"))
    }
}

impl std::error::Error for UnknownPass {}

/// Passes in the order that they run. It prints as [`Registry::parse_pipeline`] reads.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    passes: Vec<Pass>,
}

impl Pipeline {
    /// The passes, in order.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }
}

impl FromIterator<Pass> for Pipeline {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Pipeline {
        Pipeline {
            passes: passes.into_iter().collect(),
        }
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.passes.iter().map(|pass| pass.info.name).collect();
        out.write_str(&names.join(","))
    }
}
