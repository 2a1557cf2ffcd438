//! Piggybank's XPath functions. Malformed XML or a malformed expression gives null.

use arrow::array::ArrayRef;
use pigiron_types::{Content, Shape, Type};
use pigiron_values::{ListsBuilder, Result, TextBuilder};

use crate::call::Call;
use crate::catalog::Catalog;
use crate::rows::Args;
use crate::xpath::{self, Document, Evaluator, Kind, Outcome};

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(".xml.XPath", "The text of an XPath 1.0 expression's first match, or empty text; null for malformed XML.")
        .example("XPath('<a><b>1</b><b>2</b></a>', 'a/b[2]')", "2")
        .form("xml: chararray, path: chararray, cache: boolean = true, ignore_namespaces: boolean = true -> chararray", first);
    catalog
        .add(
            ".xml.XPathAll",
            "The text of every match, with commas between an element's children. While namespaces are ignored, \
             each name in a plain path may lie at any depth.",
        )
        .example("XPathAll('<a><b>1</b><b>2</b></a>', 'a/b')", "(1,2)")
        .form("xml: chararray, path: chararray, cache: boolean = true, ignore_namespaces: boolean = true -> tuple", all)
        .returns_type(Type::Tuple(Shape::Ragged(Content::Any)));
}

/// Visits each row's outcome. `adapt` gives the expression to use and whether to heed namespaces.
fn evaluate(
    call: &Call<'_>,
    adapt: fn(&str, bool) -> (String, bool),
    mut visit: impl FnMut(Option<(&Evaluator<'_>, Outcome)>),
) -> Result<()> {
    type Row<'a> = (&'a str, &'a str, bool, bool);
    let (arguments, mut document) = (Row::readers(call.args)?, Document::default());
    for (rows, path) in call.runs(1)? {
        let variants = [false, true].map(|ignore_namespaces| {
            let (path, heeds_namespaces) = adapt(path.unwrap_or_default(), ignore_namespaces);
            (call.kept(&path, || xpath::parse(&path)), heeds_namespaces)
        });
        for row in rows {
            let ready = Row::get(&arguments, row).and_then(|(xml, _, _, ignore_namespaces)| {
                let (expr, heeds_namespaces) = &variants[usize::from(ignore_namespaces)];
                Some((
                    Evaluator { document: document.read(xml)?, heeds_namespaces: *heeds_namespaces },
                    expr.as_ref().as_ref()?,
                ))
            });
            visit(ready.as_ref().and_then(|(evaluator, expr)| Some((evaluator, evaluator.run(expr)?))));
        }
    }
    Ok(())
}

fn first(call: &Call<'_>) -> Result<ArrayRef> {
    let mut texts = TextBuilder::new(call.rows);
    evaluate(
        call,
        |path, ignore_namespaces| (path.to_owned(), !ignore_namespaces),
        |found| texts.push_option(found.map(|(evaluator, outcome)| evaluator.text(&outcome)).as_deref()),
    )?;
    Ok(texts.finish())
}

fn all(call: &Call<'_>) -> Result<ArrayRef> {
    let (mut tuples, mut texts) = (ListsBuilder::new(call.rows), TextBuilder::new(call.rows));
    let adapt = |path: &str, ignore_namespaces| {
        let plain = ignore_namespaces
            && path.chars().all(|character| character.is_alphanumeric() || "/_-".contains(character));
        let names = path.split('/').filter(|name| !name.is_empty());
        (if plain { names.flat_map(|name| ["//", name]).collect() } else { path.to_owned() }, false)
    };
    evaluate(call, adapt, |found| {
        let found = found.and_then(|(evaluator, outcome)| Some((evaluator.document, outcome.into_nodes()?)));
        if let Some((document, nodes)) = &found {
            nodes.iter().for_each(|&node| texts.push_option(listed(document, node).as_deref()));
        }
        tuples.end(texts.count(), found.is_some());
    })?;
    tuples.finish(texts.finish()).into_ragged()
}

/// A node's texts and the first text of each element in it; null if it is empty.
fn listed(document: &Document, node: usize) -> Option<String> {
    if !matches!(document.nodes[node].kind, Kind::Root | Kind::Element) {
        return Some(document.value(node).to_owned());
    }
    let text = |child: usize| match document.nodes[child].kind {
        Kind::Text => Some(document.value(child)),
        _ => document.children(child).next().map(|first| document.value(first)),
    };
    let texts: Vec<_> = document.children(node).filter_map(text).collect();
    (!texts.is_empty()).then(|| texts.join(", "))
}
