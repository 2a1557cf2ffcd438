//! EXPLAIN: the rewritten plan, one numbered operator after another, under the script's aliases and lines.

mod operators;

use std::fmt::Write;

use pigiron_syntax::ast::PlanFormat;

use self::operators::{describe, label};
use crate::{Op, Origin, Part, Plan, Relation, RelationId};

pub struct Explanation<'a> {
    /// The plan before its rewrites.
    pub written: &'a Plan,
    pub plan: &'a Plan,
    /// The roots of `plan`, each with what is done to it.
    pub outputs: Vec<(RelationId, &'a str)>,
    /// Such as `line 3`.
    pub place: &'a dyn Fn(&Origin) -> String,
}

impl Explanation<'_> {
    /// With `is_brief`, an operator has one line.
    pub fn render(&self, format: PlanFormat, is_brief: bool) -> String {
        let readers = self.plan.readers(&self.outputs.iter().map(|(root, _)| *root).collect::<Vec<_>>());
        let operators = self.plan.iter().map(|(id, relation)| {
            let mut lines = describe(self.plan, &relation.op, self.place);
            if let Some(skipped) = self.skipped_fields(relation) {
                lines.insert(2, format!("skips {skipped}"));
            }
            if readers[id.0] > 1 {
                lines.push(format!("computed once for {} readers", readers[id.0]));
            }
            lines.truncate(if is_brief { 1 } else { lines.len() });
            let title =
                format!("{} {} ({})", label(id), relation.origin.alias, (self.place)(&relation.origin));
            (id, title, lines)
        });
        let mut text = String::new();
        if format == PlanFormat::Text {
            operators.for_each(|(_, title, lines)| text += &format!("{title}: {}\n", lines.join("\n    ")));
            self.outputs.iter().for_each(|(root, action)| text += &format!("{} -> {action}\n", label(*root)));
            return text;
        }
        text += "digraph plan {\n  node [shape=box, fontname=monospace];\n";
        for (id, title, lines) in operators {
            let _ = writeln!(text, "  n{} [label={}];", id.0, dot_text(&[vec![title], lines].concat()));
            self.plan[id]
                .op
                .inputs()
                .iter()
                .for_each(|from| text += &format!("  n{} -> n{};\n", from.0, id.0));
            let scalars = self.plan[id].op.scalars();
            scalars.iter().for_each(|from| text += &format!("  n{} -> n{} [style=dashed];\n", from.0, id.0));
        }
        for (number, (root, action)) in self.outputs.iter().enumerate() {
            let _ =
                writeln!(text, "  out{number} [label={}, shape=folder];", dot_text(&[action.to_string()]));
            let _ = writeln!(text, "  n{} -> out{number};", root.0);
        }
        text + "}\n"
    }

    /// The fields that a LOAD declares and its scan never converts.
    fn skipped_fields(&self, relation: &Relation) -> Option<String> {
        let Op::Load(load) = &relation.op else { return None };
        let (_, declared) = self.written.iter().rfind(|(_, written)| written.origin == relation.origin)?;
        let is_read =
            |at| load.columns.iter().any(|column| [Part::Row, Part::Field(at)].contains(&column.part));
        let skipped = declared.shape.fields()?.iter().enumerate().filter(|(at, _)| !is_read(*at));
        let names: Vec<_> =
            skipped.map(|(at, field)| field.name.as_deref().map_or(format!("${at}"), Into::into)).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }
}

/// Lines as one quoted label of Graphviz, flush left.
fn dot_text(lines: &[String]) -> String {
    let escaped =
        |line: &String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;") + r"\l";
    format!("\"{}\"", lines.iter().map(escaped).collect::<String>())
}
