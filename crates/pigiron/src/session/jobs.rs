//! What surrounds every job of the engine: interrupts, the progress bar, and its record for the summary and the report.

use std::io::Write;
use std::time::Instant;

use pigiron_engine::{Detail, EngineError, Findings, Surroundings};
use pigiron_plan::{Origin, Plan, RelationId};
use pigiron_syntax::Diagnostic;

use super::Session;
use crate::failure::{Failure, Result};
use crate::progress::with_bar;
use crate::report::{Job, Output};

impl Session<'_> {
    pub(super) fn job<T>(
        &mut self,
        work: impl FnOnce(&Plan, &Surroundings, &mut dyn Write) -> pigiron_engine::Result<T>,
    ) -> Result<T> {
        let surroundings = Surroundings { is_profiled: self.report.is_some(), ..self.world.surroundings() };
        let (plan, out) = (self.planner.plan(), &mut *self.out);
        let result = self.interrupt.during(|| match self.shows_progress {
            true => with_bar(&surroundings.progress, out, |out| work(plan, &surroundings, out)),
            false => work(plan, &surroundings, out),
        });
        result.map_err(|error| self.failure(error))
    }

    pub(super) fn failure(&self, error: EngineError) -> Failure {
        let is_within = |doubt: &&Diagnostic| {
            let spans = doubt.span.zip(error.origin.as_ref().map(|origin| origin.span));
            spans.is_some_and(|(inner, outer)| {
                inner.source == outer.source && (outer.start..outer.end).contains(&inner.start)
            })
        };
        let doubt = self
            .planner
            .doubtful_scalars
            .iter()
            .find(is_within)
            .filter(|_| error.detail == Detail::WideScalar);
        let (is_scalar, mut failure) = (error.detail == Detail::WideScalar, Failure::from(error));
        if let Some(doubt) = doubt {
            (failure.diagnostic.span, failure.diagnostic.help) = (doubt.span, doubt.help.clone());
        } else if is_scalar {
            failure.diagnostic.help =
                Some("JOIN the relations instead, or bring it to one row with GROUP ALL or LIMIT 1".into());
        }
        failure
    }

    /// For a job that printed the rows of `relation`.
    pub(super) fn note_printed(&mut self, relation: RelationId, start: Instant, findings: Findings) {
        self.note(&[(relation, None)], start, findings);
    }

    /// Each root comes with its STORE, if it has one.
    pub(super) fn note(
        &mut self,
        roots: &[(RelationId, Option<(&Origin, Output)>)],
        start: Instant,
        findings: Findings,
    ) {
        if let Some(report) = &mut self.report {
            report.add(
                Job::new(
                    self.planner.plan(),
                    roots,
                    &findings.statements,
                    &self.reader.sources,
                    start.elapsed(),
                ),
                &findings,
            );
        }
        self.summary.note(findings);
    }
}
