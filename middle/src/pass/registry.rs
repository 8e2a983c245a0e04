//! Passes by name, and pipelines as lists of them.

use super::Pass;
use crate::nearest_name;
use std::fmt;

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
    levels: fn(OptLevel) -> Vec<&'static str>,
}

/// A name that the levels no longer run. Its place stays, for the passes that are to follow it.
const RETIRED: &str = "loop-sink";

impl Registry {
    pub(crate) fn new(passes: &[Pass], levels: fn(OptLevel) -> Vec<&'static str>) -> Registry {
        Registry {
            passes: passes.to_vec(),
            followers: Vec::new(),
            levels,
        }
    }

    /// Adds a pass, in place of any other of that name.
    pub fn register(&mut self, pass: Pass) {
        match (self.passes.iter_mut()).find(|it| it.info().name == pass.info().name) {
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
        self.followers.push((leader.info().name, pass.info().name));
        self.register(pass);
        Ok(())
    }

    /// Every pass.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// The pass of this name.
    pub fn find(&self, name: &str) -> Result<Pass, UnknownPass> {
        let found = self.passes.iter().find(|pass| pass.info().name == name);
        found.copied().ok_or_else(|| UnknownPass {
            name: name.to_string(),
            nearest: nearest_name(name, self.passes.iter().map(|pass| pass.info().name)),
            option_of: None,
        })
    }

    /// Reads a list such as `mem2reg,loop-unroll<factor=2>,dce`. Options are parted by `;`.
    pub fn parse_pipeline(&self, text: &str) -> Result<Pipeline, UnknownPass> {
        let items = text.split(',').map(str::trim).filter(|it| !it.is_empty());
        items.map(|item| self.parse_pass(item)).collect()
    }

    fn parse_pass(&self, text: &str) -> Result<Pass, UnknownPass> {
        let Some((name, settings)) = text.strip_suffix('>').and_then(|it| it.split_once('<'))
        else {
            return self.find(text);
        };
        settings
            .split(';')
            .try_fold(self.find(name)?, |pass, setting| {
                let (option, value) = setting.split_once('=').unwrap_or((setting, ""));
                let names = || pass.options().iter().map(|it| it.name);
                let set = value.parse().ok().and_then(|value| pass.set(option, value));
                set.ok_or_else(|| UnknownPass {
                    name: setting.to_string(),
                    nearest: nearest_name(option, names()).or(names().next()),
                    option_of: Some(pass.info().name),
                })
            })
    }

    /// The pipeline of an optimisation level.
    pub fn pipeline(&self, level: OptLevel) -> Pipeline {
        let names = (self.levels)(level).into_iter().flat_map(|name| {
            let followers = self.followers.iter().filter(move |it| it.0 == name);
            (name != RETIRED)
                .then_some(name)
                .into_iter()
                .chain(followers.map(|it| it.1))
        });
        let passes = names.map(|name| self.find(name));
        let passes: Result<Pipeline, UnknownPass> = passes.collect();
        passes.expect("the levels name only registered passes")
    }
}

/// A name that no pass has, or a setting that a pass does not take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownPass {
    /// The name asked for.
    pub name: String,
    /// The pass that was probably meant.
    pub nearest: Option<&'static str>,
    /// If these are of an option: the pass that it was given to.
    pub option_of: Option<&'static str>,
}

impl fmt::Display for UnknownPass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(pass) = self.option_of {
            write!(out, "`{pass}` takes no option `{}`", self.name)?;
            return (self.nearest).map_or(Ok(()), |it| write!(out, "; write `{it}=NUMBER`"));
        }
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
        let names: Vec<String> = self.passes.iter().map(Pass::to_string).collect();
        out.write_str(&names.join(","))
    }
}
