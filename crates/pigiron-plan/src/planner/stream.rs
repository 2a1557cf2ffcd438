//! STREAM, and the DEFINE that may describe its program.

use std::sync::Arc;

use pigiron_syntax::ast::{self, Through};
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::{Content, Shape, StreamCommand, StreamEnd};

use super::builder::{Builder, Result, Site};
use crate::{Op, RelationId};

impl Builder<'_> {
    pub fn stream(
        &mut self,
        site: &Site,
        input: &ast::Relation,
        through: &Through,
        schema: Option<&ast::Declared>,
    ) -> Result<RelationId> {
        let input = self.input(input)?;
        let defined = match through {
            Through::Command(command) => {
                ast::StreamCommand { command: command.clone(), ..Default::default() }
            }
            Through::Defined(name) => self.planner.commands.get(&name.text).cloned().ok_or_else(|| {
                Diagnostic::new(name.span, format!("no command is named `{name}`"))
                    .with_help("DEFINE it first, or write the command here in backquotes")
                    .suggesting(&name.text, self.planner.commands.keys().map(|name| &**name))
            })?,
        };
        let rows = self.planner.rows_as_text(&input);
        let command = StreamCommand {
            ragged: self.shape(rows).fields().is_none(),
            input: self.end(&defined.inputs, site.span)?,
            output: self.end(&defined.outputs, site.span)?,
            files: [defined.ship, defined.cache].concat(),
            text: defined.command,
        };

        let id = self.add(site, Op::Stream(rows, Arc::new(command)), Shape::Ragged(Content::Raw));
        self.declared_as(site, id, schema)
    }

    /// Rows go through the first one. Any further outputs are the program's own files.
    fn end(&self, ends: &[ast::StreamEnd], span: Span) -> Result<StreamEnd> {
        let file = ends.first().and_then(|end| end.file.clone());
        if file.as_ref().is_some_and(|file| file.contains('/')) {
            return Err(Diagnostic::new(span, "INPUT and OUTPUT take a file's name without a folder").into());
        }
        let delimiter = match ends.first().and_then(|end| end.using.as_ref()) {
            Some(using) => (self.resolver.delimiter(&self.planner.function(&using.function)))
                .map_err(|error| Diagnostic::from_binding(using.span, error))?,
            None => b'\t',
        };
        Ok(StreamEnd { file, delimiter })
    }
}
