//! STORE and DUMP. The pending STOREs run together, so that they share their inputs, except that
//! one which loads what another stores runs in a later wave. As in Pig, a glob makes none wait.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use pigiron_engine::Store;
use pigiron_plan::{Op, Origin, Plan, Resolver, rewrite};
use pigiron_storage::{Base, Input, Location, Target, paths};
use pigiron_syntax::ast::{self, Operator};
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::Properties;

use super::Session;
use super::summary::Stored;
use crate::failure::{Cause, Result};
use crate::files::check_expendable;
use crate::report::Output;

impl Session<'_> {
    pub(super) fn store(&mut self, store: &ast::Store, span: Span) -> Result<()> {
        let mut table = self.planner.table(&store.input, &self.world)?;
        if !self.world.is_on("pig.store.schema.disambiguate", true) {
            table.id = self.planner.without_prefixes(table.id);
        }
        let storer = match &store.using {
            Some(using) => self.planner.function(&using.function),
            None => super::default_storage(&self.world.properties, "pig.default.store.func")
                .map_err(|why| Cause::Script.at(span, why))?,
        };
        let (location, rows) = (store.location.trim(), &self.planner.plan()[table.id].shape);
        let using_span = store.using.as_ref().map_or(span, |using| using.span);
        let storer = self
            .world
            .storer(storer, location, rows)
            .map_err(|error| Diagnostic::from_binding(using_span, error))?;
        let path = match pigiron_udf::store_location(&storer) {
            Some(elsewhere) => Location::local(elsewhere),
            None => self
                .world
                .base()
                .resolve(location)
                .map_err(|error| Cause::Script.at(store.location_span, error))?,
        };
        // The properties are not final until the batch runs.
        let folder = self.world.folder.clone();
        let target = Target { shape: rows, output: &path, folder: &folder, properties: &Properties::new() };
        let format = storer.hosted.is_none().then(|| pigiron_storage::storer(&storer, target));
        let format = format.transpose().map_err(|error| Cause::Script.at(using_span, error))?;
        if format.as_ref().is_some_and(|format| format.overwrites()) {
            check_expendable(&path).map_err(|why| Cause::Script.at(store.location_span, why))?;
        }
        let saves_no_schema = format.is_some_and(|format| !format.needs_schema());
        let relation = if saves_no_schema { self.planner.rows_as_text(&table) } else { table.id };
        self.pending.push(Store {
            relation,
            path,
            folder,
            storer,
            origin: Origin { alias: table.alias, span },
        });
        Ok(())
    }

    pub(super) fn dump(&mut self, relation: &ast::Relation) -> Result<()> {
        let table = self.planner.table(relation, &self.world)?;
        if self.check_only {
            return Ok(());
        }
        self.run_pending()?;
        let rows = self.planner.rows_as_text(&table);
        let start = Instant::now();
        let findings =
            self.job(|plan, surroundings, out| pigiron_engine::dump(plan, rows, surroundings, out))?;
        self.note_printed(rows, start, findings);
        Ok(())
    }

    /// Whether a LOAD in `relation` cannot even be planned until a pending STORE has run.
    pub(super) fn needs_pending_output(&self, relation: &ast::Relation) -> bool {
        let Operator::Load(load) = &*relation.operator else {
            return relation.operator.inputs().into_iter().any(|input| self.needs_pending_output(input));
        };
        let loader = load.using.as_ref().map(|using| self.planner.function(&using.function));
        let is_pending = |path: Location| self.pending.iter().any(|store| path.below(&store.path).is_some());
        literal_paths(self.world.base().input(&load.location)).any(is_pending)
            && self.world.load(&load.location, loader.as_ref(), None).is_err()
    }

    pub(super) fn run_pending(&mut self) -> Result<()> {
        if self.check_only {
            return Ok(());
        }
        let waves = waves(self.planner.plan(), std::mem::take(&mut self.pending), &self.world.properties);
        // An existing output stops the whole batch before any of it runs.
        for store in waves.iter().skip(1).flatten() {
            pigiron_engine::check_output(self.planner.plan(), store, &self.world.properties)?;
        }
        waves.iter().try_for_each(|wave| self.run_wave(wave))
    }

    fn run_wave(&mut self, stores: &[Store]) -> Result<()> {
        let start = Instant::now();
        let report = self.job(|plan, surroundings, _| pigiron_engine::store(plan, stores, surroundings))?;
        let outcomes = stores.iter().zip(&report.outputs);
        let roots = outcomes.map(|(store, outcome)| {
            (store.relation, Some((&store.origin, Output::new(store.path.to_string(), outcome))))
        });
        self.note(&roots.collect::<Vec<_>>(), start, report.findings);
        let mut errors = Vec::new();
        for (store, output) in stores.iter().zip(report.outputs) {
            self.summary.outputs.push(Stored {
                store: store.clone(),
                outcome: output.clone(),
                time: start.elapsed(),
            });
            errors.extend(output.err().filter(|error| !errors.contains(error)));
        }
        let failed = !errors.is_empty();
        for error in errors {
            self.log_failure(&self.failure(error));
        }
        if failed && self.world.is_on("stop.on.failure", false) {
            return Err(Cause::Script.general("stopping because a STORE failed and stop.on.failure is set"));
        }
        Ok(())
    }
}

fn literal_paths(Input { base, location }: Input) -> impl Iterator<Item = Location> {
    let literal = paths::entries(location).into_iter().filter(|entry| !entry.contains(['*', '?', '[', '{']));
    // What is no path may be a table that a user's storer writes.
    literal.map(move |entry| base.resolve(entry).unwrap_or_else(|_| Location::local(entry)))
}

/// The stores in groups, each after the groups whose output it loads.
fn waves(plan: &Plan, stores: Vec<Store>, properties: &Properties) -> Vec<Vec<Store>> {
    let writers: HashMap<&Location, usize> =
        stores.iter().enumerate().map(|(at, store)| (&store.path, at)).collect();
    let loaded_outputs = |plan: &Plan| -> HashSet<usize> {
        let loads = plan.iter().filter_map(|(_, relation)| match &relation.op {
            Op::Load(load) => {
                Some(literal_paths(Base { folder: &load.folder, properties }.input(&load.location)))
            }
            _ => None,
        });
        loads
            .flatten()
            .filter_map(|path| path.ancestors().find_map(|folder| writers.get(&folder).copied()))
            .collect()
    };
    let independent = stores.len() < 2 || loaded_outputs(plan).is_empty();
    let needs = |store: &Store| match independent {
        true => HashSet::new(),
        false => loaded_outputs(&rewrite::reachable(plan, &[store.relation]).plan),
    };
    let needs: Vec<_> = stores.iter().map(needs).collect();

    let mut waiting: Vec<_> = stores.into_iter().enumerate().collect();
    let mut waves = Vec::new();
    while let Some(&(first, _)) = waiting.first() {
        let unfinished: HashSet<_> = waiting.iter().map(|(at, _)| *at).collect();
        let is_ready = |at: usize| needs[at].iter().all(|other| *other == at || !unfinished.contains(other));
        // Stores that load each other's output run in the script's order.
        let is_stuck = !unfinished.iter().any(|at| is_ready(*at));
        let wave = waiting.extract_if(.., |(at, _)| is_ready(*at) || (is_stuck && *at == first));
        waves.push(wave.map(|(_, store)| store).collect());
    }
    waves
}
