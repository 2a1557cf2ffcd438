//! Paths, operators and conversions. An expression that cannot be evaluated gives `None`.

use super::syntax::{Axis, Expr, Step};
use super::{Document, Kind};

pub(crate) enum Outcome {
    /// In document order.
    Nodes(Vec<usize>),
    Text(String),
    Number(f64),
    Boolean(bool),
}

#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub node: usize,
    pub position: usize,
    pub size: usize,
}

pub(crate) struct Evaluator<'a> {
    pub document: &'a Document,
    /// Whether a name must have the node's prefix, or only its local name.
    pub heeds_namespaces: bool,
}

pub(super) fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

impl Outcome {
    pub(super) fn truth(&self) -> bool {
        match self {
            Outcome::Nodes(nodes) => !nodes.is_empty(),
            Outcome::Text(text) => !text.is_empty(),
            Outcome::Number(number) => *number != 0.0 && !number.is_nan(),
            Outcome::Boolean(truth) => *truth,
        }
    }

    pub fn into_nodes(self) -> Option<Vec<usize>> {
        if let Outcome::Nodes(nodes) = self { Some(nodes) } else { None }
    }
}

impl Evaluator<'_> {
    pub fn run(&self, expr: &Expr) -> Option<Outcome> {
        self.evaluate(expr, Focus { node: 0, position: 1, size: 1 })
    }

    pub fn text(&self, outcome: &Outcome) -> String {
        match outcome {
            Outcome::Nodes(nodes) => nodes.first().map(|&node| self.document.text(node)).unwrap_or_default(),
            Outcome::Text(text) => text.clone(),
            Outcome::Number(number) => (number + 0.0).to_string().replace("inf", "Infinity"),
            Outcome::Boolean(truth) => truth.to_string(),
        }
    }

    pub(super) fn number(&self, outcome: &Outcome) -> f64 {
        match outcome {
            Outcome::Number(number) => *number,
            Outcome::Boolean(truth) => f64::from(*truth),
            _ => (Some(self.text(outcome).trim()))
                .filter(|text| text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')))
                .and_then(|text| text.parse().ok())
                .unwrap_or(f64::NAN),
        }
    }

    fn evaluate(&self, expr: &Expr, focus: Focus) -> Option<Outcome> {
        Some(match expr {
            Expr::Number(number) => Outcome::Number(*number),
            Expr::Text(text) => Outcome::Text(text.clone()),
            Expr::Root => Outcome::Nodes(vec![0]),
            Expr::Context => Outcome::Nodes(vec![focus.node]),
            Expr::Binary(operator, a, b) => {
                self.binary(operator, self.evaluate(a, focus)?, self.evaluate(b, focus)?)?
            }
            Expr::Call(name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.evaluate(argument, focus));
                self.call(name, arguments.collect::<Option<_>>()?, focus)?
            }
            Expr::Filter(inner, predicates) if predicates.is_empty() => self.evaluate(inner, focus)?,
            Expr::Filter(inner, predicates) => {
                Outcome::Nodes(self.filter(self.evaluate(inner, focus)?.into_nodes()?, predicates)?)
            }
            Expr::Path(start, steps) => {
                let start = self.evaluate(start, focus)?.into_nodes()?;
                Outcome::Nodes(steps.iter().try_fold(start, |nodes, step| self.step(&nodes, step))?)
            }
        })
    }

    fn step(&self, from: &[usize], step: &Step) -> Option<Vec<usize>> {
        let mut reached = Vec::new();
        for &node in from {
            let mut candidates = self.along(step.axis, node);
            candidates.retain(|&candidate| self.passes(step, candidate));
            reached.append(&mut self.filter(candidates, &step.predicates)?);
            // Axes overlap, so repeats must not pile up.
            if reached.len() > 2 * self.document.nodes.len() {
                reached = in_order(reached);
            }
        }
        Some(in_order(reached))
    }

    /// The nearest first.
    fn along(&self, axis: Axis, node: usize) -> Vec<usize> {
        let nodes = &self.document.nodes;
        let content = |other: &usize| nodes[*other].kind != Kind::Attribute;
        let related = |siblings: bool, other: usize| !siblings || nodes[other].parent == nodes[node].parent;
        let lineage = std::iter::successors(Some(node), |&inner| (inner > 0).then(|| nodes[inner].parent));
        match axis {
            Axis::Child => self.document.children(node).collect(),
            Axis::Attribute => (node + 1..nodes[node].end).take_while(|other| !content(other)).collect(),
            Axis::Own => vec![node],
            Axis::Parent => lineage.skip(1).take(1).collect(),
            Axis::Ancestor { or_self } => lineage.skip(usize::from(!or_self)).collect(),
            Axis::Descendant { or_self } => or_self
                .then_some(node)
                .into_iter()
                .chain((node + 1..nodes[node].end).filter(content))
                .collect(),
            Axis::Following { siblings } => (nodes[node].end..nodes.len())
                .filter(content)
                .filter(|&other| related(siblings, other))
                .collect(),
            Axis::Preceding { siblings } => (1..node)
                .rev()
                .filter(content)
                .filter(|&other| nodes[other].end <= node && related(siblings, other))
                .collect(),
        }
    }

    fn passes(&self, step: &Step, node: usize) -> bool {
        let (it, name) = (&self.document.nodes[node], self.document.name(node));
        let named = |wanted: &str| match wanted.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None if !self.heeds_namespaces => local(name) == local(wanted),
            None => {
                name == wanted
                    && (name.contains(':') || it.kind != Kind::Element || !it.has_default_namespace)
            }
        };
        step.kind.is_none_or(|kind| kind == it.kind) && step.name.as_deref().is_none_or(named)
    }

    fn filter(&self, nodes: Vec<usize>, predicates: &[Expr]) -> Option<Vec<usize>> {
        predicates.iter().try_fold(nodes, |nodes, predicate| {
            let mut kept = Vec::new();
            for (position, &node) in (1..).zip(&nodes) {
                let holds = match self.evaluate(predicate, Focus { node, position, size: nodes.len() })? {
                    Outcome::Number(wanted) => wanted == position as f64,
                    other => other.truth(),
                };
                kept.extend(holds.then_some(node));
            }
            Some(kept)
        })
    }

    fn binary(&self, operator: &str, a: Outcome, b: Outcome) -> Option<Outcome> {
        let arithmetic =
            |apply: fn(f64, f64) -> f64| Outcome::Number(apply(self.number(&a), self.number(&b)));
        Some(match operator {
            "or" => Outcome::Boolean(a.truth() || b.truth()),
            "and" => Outcome::Boolean(a.truth() && b.truth()),
            "+" => arithmetic(|a, b| a + b),
            "-" => arithmetic(|a, b| a - b),
            "*" => arithmetic(|a, b| a * b),
            "div" => arithmetic(|a, b| a / b),
            "mod" => arithmetic(|a, b| a % b),
            "|" => Outcome::Nodes(in_order([a.into_nodes()?, b.into_nodes()?].concat())),
            _ => {
                let as_truths = matches!(a, Outcome::Boolean(_)) || matches!(b, Outcome::Boolean(_));
                let (a, b) = (self.alternatives(a, as_truths), self.alternatives(b, as_truths));
                Outcome::Boolean(a.iter().any(|a| b.iter().any(|b| self.compare(operator, a, b))))
            }
        })
    }

    /// A comparison holds for a set of nodes if it does for any of them.
    fn alternatives(&self, outcome: Outcome, as_truth: bool) -> Vec<Outcome> {
        match outcome {
            _ if as_truth => vec![Outcome::Boolean(outcome.truth())],
            Outcome::Nodes(nodes) => {
                nodes.into_iter().map(|node| Outcome::Text(self.document.text(node))).collect()
            }
            single => vec![single],
        }
    }

    fn compare(&self, operator: &str, a: &Outcome, b: &Outcome) -> bool {
        if let ("=" | "!=", Outcome::Text(a), Outcome::Text(b)) = (operator, a, b) {
            return (a == b) == (operator == "=");
        }
        let (a, b) = (self.number(a), self.number(b));
        match operator {
            "=" => a == b,
            "!=" => a != b,
            "<" => a < b,
            "<=" => a <= b,
            ">" => a > b,
            _ => a >= b,
        }
    }
}

fn in_order(mut nodes: Vec<usize>) -> Vec<usize> {
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
